import { Annotations, aws_iam as iam, aws_ssm as ssm, Stack, Token } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { LzaConfig, LzaSecret, LzaStackSet } from './config/lza/config';
import { loadLzaConfig } from './config/lza/load';
import { TextPart } from './config/reader/text-part';
import { Capability, RolloutOptions, StackSetOptions } from './options';
import { OrderedStackSets } from './ordered-stacksets';
import { PermissionModel } from './permission-model';
import { assertConstructKeys } from './private/model/validation/option-types';
import { AccountChanges, OperationPreferences } from './rollout';
import { SecretReference } from './secret-reference';
import { StackSetTemplate } from './template';

/** Properties of `LzaStackSets`. */
export interface LzaStackSetsProps extends RolloutOptions {
  /** The directory that contains `customizations-config.yaml`. */
  readonly configDirectory: string;

  /**
   * The file in `configDirectory` that lists the stack sets. If LZA still runs, use a file that LZA does not read.
   *
   * @default 'customizations-config.yaml'
   */
  readonly customizationsFile?: string;

  /**
   * Whether adopting a stack set may remove its instances in `excludedRegions`, a key that LZA ignores.
   *
   * @default false - such an adoption fails before any change
   */
  readonly removeExcludedRegions?: boolean;
}

/**
 * The `cloudFormationStackSets` of a Landing Zone Accelerator (LZA) configuration, deployed in `runOrder`.
 *
 * Deploy it to the management account, in the home region.
 */
export class LzaStackSets extends OrderedStackSets {
  constructor(scope: Construct, id: string, props: LzaStackSetsProps) {
    assertConstructKeys(props, { configDirectory: true, customizationsFile: true, removeExcludedRegions: true });
    const { configDirectory, customizationsFile, removeExcludedRegions, ...rolloutOptions } = props;
    // As in LZA, the configuration files determine the OU of each account, so changes in the live organization are ignored.
    super(scope, id, { ...rolloutOptions, accountChanges: AccountChanges.ignore() });

    const config = this.loadConfig(configDirectory, customizationsFile);
    for (const stackSet of config.stackSets) {
      this.addStackSet({ ...this.buildStackSetOptions(stackSet), protectedRegions: removeExcludedRegions ? undefined : stackSet.excludedRegions });
    }
    for (const warning of config.warnings) {
      Annotations.of(this).addWarningV2('cdk-ordered-stacksets:lzaConfig', warning);
    }
    const { region } = Stack.of(this);
    if (config.homeRegion && !Token.isUnresolved(region) && region !== config.homeRegion) {
      Annotations.of(this).addWarningV2('cdk-ordered-stacksets:lzaHomeRegion',
        `The stack is in ${region}, but LZA keeps its stack sets in ${config.homeRegion}. Deploy it to ${config.homeRegion} to adopt them.`);
    }
  }

  private loadConfig(directory: string, fileName: string | undefined): LzaConfig {
    const { account, region } = Stack.of(this);
    let hasPendingLookup = false;
    const lookUpSsmParameter = (path: string): string | undefined => {
      const value = ssm.StringParameter.valueFromLookup(this, path);
      const isDummyValue = value.startsWith('dummy-value-for-');
      hasPendingLookup ||= isDummyValue;
      return isDummyValue ? undefined : value;
    };
    try {
      const canLookUp = !Token.isUnresolved(account) && !Token.isUnresolved(region);
      return loadLzaConfig(directory, canLookUp ? lookUpSsmParameter : undefined, fileName);
    } catch (error) {
      if (!hasPendingLookup) {
        throw error;
      }
      // The CDK CLI performs lookups only after a synthesis that did not throw. The error annotation prevents the deployment of this result.
      Annotations.of(this).addError((error as Error).message);
      return { stackSets: [], warnings: [] };
    }
  }

  private buildStackSetOptions(stackSet: LzaStackSet): StackSetOptions {
    return {
      name: stackSet.name,
      description: stackSet.description,
      template: StackSetTemplate.fromFile(stackSet.templatePath),
      runOrder: stackSet.runOrder,
      dependsOn: stackSet.dependsOn,
      acknowledgeOrder: stackSet.acknowledgeOrder,
      regions: stackSet.regions,
      targets: stackSet.targets,
      allowEmptyTargets: true,
      permissionModel: PermissionModel.selfManaged({
        administrationRole: this.importAdministrationRole(stackSet),
        executionRoleName: stackSet.executionRoleName,
      }),
      capabilities: stackSet.capabilities as Capability[],
      parameters: mapValues(stackSet.parameters, (parts) => this.joinTextParts(parts, (account) => this.accountId(account))),
      secretParameters: mapValues(stackSet.secretParameters, createSecretReference),
      operationPreferences: stackSet.operationPreferences as OperationPreferences | undefined,
      barrier: stackSet.barrier,
      terminationProtection: stackSet.terminationProtection,
    };
  }

  private importAdministrationRole({ name, administrationRoleArn }: LzaStackSet): iam.IRole | undefined {
    // The administration role is always in the stack's account, so its account id needs no lookup.
    const arn = administrationRoleArn && this.joinTextParts(administrationRoleArn, () => Stack.of(this).account);
    return arn ? iam.Role.fromRoleArn(this, `AdministrationRole-${name}`, arn, { mutable: false }) : undefined;
  }

  private joinTextParts(parts: TextPart[], getAccountId: (account: string) => string): string {
    return parts.map((part) => {
      if (typeof part === 'string') {
        return part;
      }
      return 'account' in part ? getAccountId(part.account) : ssm.StringParameter.valueForStringParameter(this, part.ssmPath);
    }).join('');
  }
}

function createSecretReference(secret: LzaSecret): SecretReference {
  if ('secureString' in secret) {
    return SecretReference.fromSecureString(secret.secureString, secret.version);
  }
  const { secretId, ...options } = secret;
  return SecretReference.fromSecretsManager(secretId, options);
}

function mapValues<From, To>(record: Record<string, From>, convert: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
}
