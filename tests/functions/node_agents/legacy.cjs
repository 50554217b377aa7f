"use strict";
const { ranForReal } = require("./real.cjs");

module.exports = {
  async ship(id) {
    return ranForReal("ship");
  },
};
module.exports.pack = (id) => ranForReal("pack");

module.exports.pack(process.argv[2] ?? "import");
