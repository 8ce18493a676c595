import { OperationPreferencesProperties, Targets } from '../../contract/resource-properties';
import { TextPart } from '../reader/text-part';

export type { TextPart };

export interface LzaAccount {
  readonly name: string;
  readonly email: string;
  readonly id?: string;
  /** `Root`, or an OU path such as `Workloads/Prod`. */
  readonly organizationalUnit: string;
}

export type LzaSecret =
  | { readonly secretId: string; readonly jsonField?: string; readonly versionStage?: string; readonly versionId?: string }
  | { readonly secureString: string; readonly version?: number };

export interface LzaStackSet {
  readonly name: string;
  readonly description?: string;
  readonly templatePath: string;
  readonly runOrder: number;
  readonly dependsOn: string[];
  /** The listed regions minus `excludedRegions`. If all are excluded, this holds the listed regions and `targets` is empty. */
  readonly regions: string[];
  readonly excludedRegions: string[];
  readonly targets: Targets;
  readonly capabilities: string[];
  readonly parameters: Record<string, TextPart[]>;
  readonly secretParameters: Record<string, LzaSecret>;
  readonly operationPreferences?: OperationPreferencesProperties;
  readonly administrationRoleArn?: TextPart[];
  readonly executionRoleName?: string;
  readonly barrier?: boolean;
  readonly terminationProtection?: boolean;
  readonly acknowledgeOrder: string[];
}

export interface LzaConfig {
  readonly stackSets: LzaStackSet[];
  readonly homeRegion?: string;
  readonly warnings: string[];
}

export interface LzaOrganization {
  /** The management account is first. `undefined` if there is no accounts-config.yaml. */
  readonly accounts?: LzaAccount[];
  /** OU paths such as `Workloads/Prod`. Does not contain `Root`. */
  readonly organizationalUnits: string[];
  readonly homeRegion?: string;
  /** The paths of the SSM parameters in replacements-config.yaml. */
  readonly ssmPaths: string[];
}
