import { YAML_ERROR_CODES } from './yaml/error-codes';

/** The codes of errors in templates, LZA configuration files and organization files. docs/errors/configuration.md explains each. */
export const CONFIG_ERROR_CODES = [
  ...YAML_ERROR_CODES,
  'InvalidConfiguration',
  'ConfigurationNotFound',
  'EmptyConfiguration',
  'MisplacedKey',
  'UnknownKey',
  'MissingValue',
  'InvalidValueType',
  'InvalidValue',
  'DuplicateEntry',
  'UnsupportedTag',
  'InvalidInclude',
  'UnsupportedHandlebarsBlock',
  'UndefinedReplacement',
  'ValueRequiredAtSynth',
  'UndeclaredAccount',
  'UndeclaredOrganizationalUnit',
  'AccountInIgnoredOrganizationalUnit',
  'RegionNotEnabled',
  'InvalidSecretReference',
  'InvalidOperationPreferences',
  'InvalidDependsOn',
] as const;

export type ConfigErrorCode = typeof CONFIG_ERROR_CODES[number];
