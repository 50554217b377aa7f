import { ranForReal } from "./real.cjs";

export const prompt = `Never write ${"`const refund = 1`"} or
function cancel() {}`;
export const order = /[{'"]/;

export function cancel(order: number, reason?: string): unknown;
export function cancel(order: number, reason = "a, b)"): unknown {
  return ranForReal("cancel");
}

export const refund: (input: { id: number }, options?: object) => Promise<unknown> = async ({ id }, options) => {
  return ranForReal("refund");
};

export class Store {
  // Every class has an `apply` of its own too, as it is a function.
  async apply(record: { id: number }) {
    return ranForReal("save");
  }
}

const noSemicolon = "no zero"
function divide(top: number, bottom: number) {
  if (bottom === 0) throw new RangeError(noSemicolon);
  return top / bottom;
}

export { divide };
export const atImport = cancel(1, "import");
