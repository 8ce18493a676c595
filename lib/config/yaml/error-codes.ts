/** The codes of errors in reading and parsing a file. `CONFIG_ERROR_CODES` includes them. */
export const YAML_ERROR_CODES = [
  'FileNotFound',
  'FileTooLarge',
  'InvalidEncoding',
  'InvalidJson',
  'InvalidYaml',
  'DuplicateKey',
  'AliasLimitExceeded',
  'NestingLimitExceeded',
] as const;

export type YamlErrorCode = typeof YAML_ERROR_CODES[number];
