// The properties of the custom resources: the constructs write them, and the provider's Lambda function reads them.
// Deployed stacks store these field names. Any change other than a new optional field requires a new SCHEMA_VERSION.

/** The version of resource properties and state records. Both store it in the field `format`. */
export const SCHEMA_VERSION = 1;

/** The tag that marks a stack set as managed. Its value is the id of the owning CloudFormation stack. */
export const OWNER_TAG = 'ordered-stacksets:owner';

export const RESOURCE_TYPES = {
  cleanup: 'Custom::StackSetCleanup',
  plan: 'Custom::StackSetPlan',
  wave: 'Custom::StackSetWave',
  gate: 'Custom::StackSetGate',
  output: 'Custom::StackSetOutput',
  assets: 'Custom::StackSetAssets',
  adoptionScan: 'Custom::StackSetAdoptionScan',
  templateCheck: 'Custom::StackSetTemplateCheck',
} as const;

/** The template parameter through which a `StackSetStack` finds its file assets. */
export const ASSET_PARAMETER = 'StackSetAssetBucketPrefix';

export const METRIC_NAMESPACE = 'OrderedStackSets';
export type MetricName = 'FailedWaves' | 'FailedInstances' | 'HeldBackAccounts' | 'FailedRemovals' | 'FailedReconciliations' | 'DriftedInstances';

export const NATIVE_STACK_SET_TYPE = 'AWS::CloudFormation::StackSet';

/** AWS requires this prefix in the name of a custom execution role of a service-managed stack set. */
export const CUSTOM_ROLE_PREFIX = 'stacksets-exec-custom-';

/** The maximum timeout of a CloudFormation wait condition. */
export const MAX_TIMEOUT_SECONDS = 12 * 3600;

export const MAX_INSTANCES_PER_SET = 100_000;

export const DEFAULT_MAX_DELETED_STACKS = 50;

export interface Targets {
  readonly organizationalUnits?: string[];
  readonly accounts?: string[];
  readonly excludedOrganizationalUnits?: string[];
  readonly excludedAccounts?: string[];
  readonly includeNested?: boolean;
}

/**
 * Replaces `targets` in the plan properties where several stack sets have the same long targets.
 * `shared` is a key of the property `sharedTargets`, which stores them once.
 */
export interface SharedTargets {
  readonly shared: string;
}

export interface OperationPreferencesProperties {
  readonly maxConcurrentCount?: number;
  readonly maxConcurrentPercentage?: number;
  readonly failureToleranceCount?: number;
  readonly failureTolerancePercentage?: number;
  readonly concurrencyMode?: string;
  readonly regionConcurrencyType?: string;
  readonly regionOrder?: string[];
}

/** The options of every StackSets API call for one stack set. */
export interface StackSetCallOptions {
  readonly name: string;
  readonly permissionModel: 'SERVICE_MANAGED' | 'SELF_MANAGED';
  readonly callAs: 'SELF' | 'DELEGATED_ADMIN';
  readonly preferences: OperationPreferencesProperties;
  readonly dependsOn: string[];
}

/** The accounts and regions of a stack set, and its deletion settings. */
export interface StackSetTargetProperties extends StackSetCallOptions {
  readonly runOrder: number;
  readonly targets: Targets;
  readonly regions: string[];
  readonly restrictions?: { readonly targets: Targets; readonly regions?: string[] }[];
  /** The selectors of the restrictions, overrides and canary, which the plan resource validates before any change. */
  readonly otherTargets: Targets[];
  readonly retain: boolean;
  readonly terminationProtection: boolean;
  readonly adopt: boolean;
  readonly protectedRegions: string[];
  /** True if all instances belong to the first stage, and finish before any account starts a later wave. */
  readonly barrier?: boolean;
  /** Set if `adopt` is true. */
  readonly stated?: StatedSettings;
}

/** What the configuration states about a stack set. An adoption resets every other parameter, override and tag. */
export interface StatedSettings {
  /** The parameters that the template declares. If synth could not read it, those that the configuration gives a base value. */
  readonly parameters: Record<string, StatedParameter>;
  readonly overrides: (Omit<Override, 'parameters'> & { readonly parameterNames: string[] })[];
  readonly tagKeys: string[];
  /** The result of `computeAsciiTemplateHash`. Absent if synth could not read the template. */
  readonly templateHash?: string;
}

export interface StatedParameter {
  /** The origin of the base value. */
  readonly source: 'configuration' | 'default' | 'none';
  readonly noEcho: boolean;
  /** The base value in Base64, so that CloudFormation resolves no reference in a default. Absent if it is NoEcho or not a literal. */
  readonly encodedValue?: string;
}

export interface ObjectLocation {
  readonly bucket: string;
  readonly key: string;
}

/** The location of the template backups that a rollback of an adoption needs. `key` is a key prefix. */
export interface BackupLocation extends ObjectLocation {
  readonly urlSuffix: string;
}

export interface TemplateSource {
  readonly url: string;
  /** Identifies the content. Set if the content at `url` is immutable. */
  readonly version?: string;
  /** The S3 object at `url`. Set if its content is mutable, so that the provider reads its ETag. */
  readonly object?: ObjectLocation;
}

export interface SecretSource {
  readonly service: 'secretsmanager' | 'ssm';
  readonly id: string;
  readonly jsonField?: string;
  readonly versionStage?: string;
  readonly versionId?: string;
}

export interface Override {
  readonly targets?: Targets;
  readonly regions?: string[];
  readonly parameters: Record<string, string>;
}

export interface CanarySettings {
  /** If absent, the provider selects one instance. */
  readonly targets?: Targets;
  readonly bakeSeconds: number;
}

/** The template, parameters and other settings that a stack set deploys. */
export interface StackSetDefinitionProperties extends StackSetCallOptions {
  readonly template: TemplateSource;
  readonly parameters: Record<string, string>;
  readonly secretParameters: Record<string, SecretSource>;
  /** The names of the NoEcho parameters. Absent if the template could not be read at synth. */
  readonly noEcho?: string[];
  readonly overrides: Override[];
  readonly capabilities: string[];
  readonly description?: string;
  readonly tags: Record<string, string>;
  readonly administrationRoleArn?: string;
  readonly executionRoleName?: string;
  readonly executionRoleTemplate?: TemplateSource;
  readonly canary?: CanarySettings;
  readonly allowedFailures: number;
}

/** The properties of every resource type. The cleanup resource adds only `encryptionKey`, which the provider does not read. */
export interface CommonProperties {
  readonly format: number;
  /** Identifies the construct within its stack. */
  readonly planId: string;
  /** The inputs of the revision hash: a hash of the whole configuration, followed by the deploy-time values in the plan. */
  readonly revision: unknown[];
  readonly timeoutSeconds: number;
}

/** The SSM parameters and exports of each stack set, by its name. A value has a label such as `export "Vpc"`. */
export interface SharedValues {
  /** The hashes of the labels of the values that each stack set writes. */
  readonly writtenValueHashes?: Record<string, string[]>;
  /** The labels of the values that each stack set reads, and that no stack set of the construct writes. */
  readonly externalReads?: Record<string, string[]>;
}

export interface StageProperties {
  readonly name: string;
  readonly targets?: Targets;
  readonly regions?: string[];
  readonly bakeSeconds: number;
  readonly alarmArns: string[];
  /** Set if the stage requires an approval. */
  readonly approvalTimeoutSeconds?: number;
}

export interface PlanProperties extends CommonProperties, SharedValues {
  readonly stackSets: StackSetTargetProperties[];
  /** The stack set names of the other constructs in the stack. A stack set that moves to one of them is not deleted. */
  readonly neighbours: string[];
  readonly followAccounts: boolean;
  readonly retainOnAccountRemoval: boolean;
  /** The delay after which a pending deletion is executed without an approval. Absent if it always needs one. */
  readonly deleteAfterSeconds?: number;
  /** Absent for `DEFAULT_MAX_DELETED_STACKS`. */
  readonly maxDeletedStacks?: number;
  readonly confirmationToken?: string;
  /** True if the construct's own `removalPolicy` retains. The deployment that sets it retains the stack sets that it drops. */
  readonly retainByDefault?: boolean;
  /** The last stage has neither `targets` nor `regions`. */
  readonly stages?: StageProperties[];
  readonly changeCalendars?: string[];
  /** True for `Ordering.PER_ACCOUNT`. */
  readonly isPerAccount?: boolean;
  /** The role with which alarms in other accounts are read. */
  readonly alarmRoleName?: string;
  /** Maps an attribute name of the plan resource to the account name or email whose account id it returns. */
  readonly accountLookups: Record<string, string>;
}

/** The properties that wave and gate resources share. Each reports the end of one step of the rollout to CloudFormation. */
export interface StepProperties extends CommonProperties {
  /** The index of the stage. Absent for the first. */
  readonly stage?: number;
  /**
   * The definitions of the resource's own wave, in the first stage only. Entries with a `runOrder` belong to other waves, which the
   * provider may start before CloudFormation has reached their resources.
   */
  readonly stackSets: (StackSetDefinitionProperties & { readonly runOrder?: number })[];
  /** The deploy-time values of earlier steps, so that CloudFormation updates this resource whenever it updates one of those. */
  readonly inputs: unknown[];
  readonly waitHandle: string;
  readonly backup: BackupLocation;
}

export interface WaveProperties extends StepProperties {
  readonly runOrder: number;
}

/** The longest wait of one gate resource. A wait handle can expire after 6 hours, so a longer gate is a chain of resources. */
export const MAX_GATE_RESOURCE_SECONDS = 5 * 3600;

export interface GateProperties extends StepProperties {
  readonly gate: 'approval' | 'bake';
  /** The number of resources of the same gate that follow this one. */
  readonly remainingResourceCount: number;
}

/** Replaces a parameter value in `TemplateCheckProperties` that may not exist before the first wave. */
export const DEPLOY_TIME_VALUE = 'ordered-stacksets:deploy-time-value';

export type CheckedDefinition = Pick<StackSetDefinitionProperties, 'template' | 'parameters' | 'secretParameters' | 'overrides'>
  & { readonly adopt?: boolean };

export interface TemplateCheckProperties extends CommonProperties {
  readonly stackSets: (CheckedDefinition & { readonly name: string })[];
}

export interface AdoptionScanProperties extends CommonProperties {
  /** Comma-separated stack set names, which take less of the template than a list. */
  readonly namesByCallAs: Partial<Record<StackSetCallOptions['callAs'], string>>;
  readonly waitHandle: string;
}

export interface AssetFile {
  /** The object key in the regional buckets. It contains a hash of the content. */
  readonly key: string;
  readonly source: ObjectLocation;
}

export interface AssetsProperties extends CommonProperties {
  readonly bucketPrefix: string;
  readonly stackSets: { readonly name: string; readonly regions: string[]; readonly files: AssetFile[] }[];
}

export interface OutputProperties extends CommonProperties {
  readonly inputs: unknown[];
  readonly stackSet: string;
  readonly callAs: StackSetCallOptions['callAs'];
  readonly account: string;
  readonly region: string;
  readonly outputName: string;
  readonly roleName: string;
}

/** The environment variable with the name of the state table. A rollback of an upgrade passes it to either release of the function. */
export const STATE_TABLE_VARIABLE = 'LEDGER_TABLE';

/** The partition keys of the state table that `approve --stage` reads and writes. */
export const APPROVER_RECORD_KINDS = { read: ['plan', 'rollout'], write: ['stageApproval'] };
