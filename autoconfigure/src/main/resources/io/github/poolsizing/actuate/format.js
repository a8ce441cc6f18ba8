// Numbers, times and codes as people read them.

export const number = (value) => value.toLocaleString(undefined, {maximumFractionDigits: value < 100 ? 1 : 0});
export const percent = (part) => `${Math.round(part * 100)}%`;
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;
export const clock = (time) => new Date(time).toLocaleTimeString();
export const dateAndClock = (time) => new Date(time).toLocaleString();

export function millis(value) {
  if (value < 1000) {
    return `${number(value)} ms`;
  }
  return value < 120_000 ? `${number(value / 1000)} s` : `${number(value / 60_000)} min`;
}

/** Works for any code, so a new one needs no entry here. */
export const words = (code) =>
  (code[0] + code.slice(1).toLowerCase()).replaceAll('_', ' ').replace(/\bsql\b/i, 'SQL');
