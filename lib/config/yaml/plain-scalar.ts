const TRUE_PATTERN = /^(true|True|TRUE|yes|Yes|YES|on|On|ON)$/;
const FALSE_PATTERN = /^(false|False|FALSE|no|No|NO|off|Off|OFF)$/;
const OCTAL_PATTERN = /^0[0-7]+$/;
const DECIMAL_PATTERN = /^-?\d+(\.\d+)?$/;

/**
 * Returns the value that CloudFormation, which reads YAML 1.1, gives the unquoted scalar `text`.
 *
 * `True`, `yes` and `on` are booleans, `60` is a number, and `0755` is the octal number 493. A number that JavaScript would print
 * differently, such as `1.10` or `012345678901`, stays a string, so that comparisons use its original digits.
 */
export function resolvePlainScalar(text: string): string | number | boolean {
  if (TRUE_PATTERN.test(text)) return true;
  if (FALSE_PATTERN.test(text)) return false;
  if (OCTAL_PATTERN.test(text)) return Number.parseInt(text, 8);
  return DECIMAL_PATTERN.test(text) && String(Number(text)) === text ? Number(text) : text;
}
