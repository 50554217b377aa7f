// What each real body calls. The tests read the file to see which ones ran.
const { appendFileSync } = require("node:fs");

exports.ranForReal = (name, result = "real") => {
  appendFileSync(`${__dirname}/ran.txt`, `${name}\n`);
  return result;
};
