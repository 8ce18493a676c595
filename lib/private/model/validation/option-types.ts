import { SynthError, throwIfAny } from '../../../contract/synth-error-codes';
import type { OrderedStackSetsProps, StackSetOptions } from '../../../options';
import type { OperationPreferences } from '../../../rollout';
import type { StackSetTargets } from '../../../targets';
import { formatStackSet } from '../declarations';
import { OptionKeys, validateExtensibleKeys, validateOptionKeys } from './option-keys';

const IS_LIST_OPTION: Record<keyof StackSetOptions, boolean> = {
  acknowledgeOrder: true,
  adopt: false,
  allowedFailures: false,
  allowEmptyTargets: false,
  barrier: false,
  canary: false,
  capabilities: true,
  dependsOn: true,
  description: false,
  name: false,
  operationPreferences: false,
  parameterOverrides: true,
  parameters: false,
  permissionModel: false,
  protectedRegions: true,
  regions: true,
  removalPolicy: false,
  restrictions: true,
  runOrder: false,
  secretParameters: false,
  tags: false,
  targets: false,
  template: false,
  terminationProtection: false,
};

const CONSTRUCT_KEYS: OptionKeys<OrderedStackSetsProps> = {
  accountChanges: true,
  adopt: true,
  alarmRoleName: true,
  allowedFailures: true,
  canary: true,
  changeCalendars: true,
  confirmationToken: true,
  driftDetection: true,
  maxDeletedStacks: true,
  notificationTopic: true,
  operationPreferences: true,
  ordering: true,
  outputRoleName: true,
  permissionModel: true,
  regions: true,
  removalPolicy: true,
  revision: true,
  stackSets: true,
  stages: true,
  targets: true,
  terminationProtection: true,
  timeout: true,
};

const PREFERENCE_KEYS: OptionKeys<OperationPreferences> = {
  concurrencyMode: true,
  failureToleranceCount: true,
  failureTolerancePercentage: true,
  maxConcurrentCount: true,
  maxConcurrentPercentage: true,
  regionConcurrencyType: true,
  regionOrder: true,
};

const TARGET_LIST_KEYS = [
  'organizationalUnits', 'accounts', 'excludedOrganizationalUnits', 'excludedAccounts',
] satisfies (keyof StackSetTargets)[];

/** Throws if `props` of a construct has a misspelled key. `subclassKeys` are the keys that a subclass adds. */
export function assertConstructKeys(props: object, subclassKeys: object = {}): void {
  throwIfAny([...validateExtensibleKeys(props, { ...CONSTRUCT_KEYS, ...subclassKeys })]);
}

/** Validates the types in `options`, for apps that run without a type check. It throws immediately, because later validations rely on the types. */
export function assertOptionTypes(options: StackSetOptions): void {
  throwIfAny([...validateOptionTypes(options)].map((error) => error.withSubject(formatStackSet(options))));
}

function* validateOptionTypes(options: StackSetOptions): Iterable<SynthError> {
  yield* validateExtensibleKeys(options, IS_LIST_OPTION);
  for (const [key, value] of Object.entries(options)) {
    if (IS_LIST_OPTION[key as keyof StackSetOptions]) yield* validateList(key, value);
  }
  yield* validateOptionKeys('The option operationPreferences', options.operationPreferences, PREFERENCE_KEYS);
  for (const [index, restriction] of (Array.isArray(options.restrictions) ? options.restrictions : []).entries()) {
    yield* validateOptionKeys(`The option restrictions[${index}]`, restriction, { targets: true, regions: true });
  }
  yield* validateTargetLists('targets', options.targets);
  if (typeof options.template === 'string') {
    yield new SynthError('InvalidOptionType', 'The option template is a string. Use StackSetTemplate.fromFile() or StackSetTemplate.fromString().');
  }
  for (const [index, override] of (Array.isArray(options.parameterOverrides) ? options.parameterOverrides : []).entries()) {
    yield* validateOptionKeys(`The option parameterOverrides[${index}]`, override, { targets: true, regions: true, parameters: true });
    if (override.parameters) continue;
    yield new SynthError('InvalidOptionType', `The entry parameterOverrides[${index}] has no parameters. Specify parameters, or remove the entry.`);
  }
}

export function* validateTargetLists(optionPath: string, targets: StackSetTargets | undefined): Iterable<SynthError> {
  for (const key of TARGET_LIST_KEYS) yield* validateList(`${optionPath}.${key}`, targets?.[key]);
}

export function* validateList(optionPath: string, value: unknown): Iterable<SynthError> {
  if (value === undefined || value === null || Array.isArray(value)) return;
  yield new SynthError('InvalidOptionType', `The option ${optionPath} is ${JSON.stringify(value)}. Specify a list.`);
}
