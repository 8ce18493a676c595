// Inputs for the provider's pure modules. An instance key is abbreviated as `<account index><region letter>`, such as `1e`.
import type { InstanceKey } from '../../lambda/model/instance-key';
import type { Instance, Inventory } from '../../lambda/model/inventory';
import type { Organization } from '../../lambda/model/organization';
import type { ActivePlan } from '../../lambda/model/records/plan';
import type { RawProperties } from '../../lambda/model/request';
import { parsePlanProperties } from '../../lambda/model/request-schema';
import { getRevision, type PlanSpec } from '../../lambda/model/specs';
import { type RESOURCE_TYPES, SCHEMA_VERSION } from '../../lib/contract/resource-properties';

export const EAST = 'us-east-1';
export const WEST = 'us-west-2';

export function getAccountId(index: number): string {
  return String(100_000_000_000 + index);
}

/** Expands a list such as `1e 2w` to instance keys. */
export function parseKeys(abbreviations: string): InstanceKey[] {
  return Array.from(abbreviations.matchAll(/(\d+)([ew])/g), ([, index, region]) => `${getAccountId(Number(index))}/${region === 'e' ? EAST : WEST}`);
}

/** Each property name is a list for `parseKeys`. By default an instance is current, and has a stack and no overrides. */
export function createInventory(instancesByKeys: Record<string, Partial<Instance>>): Inventory {
  return new Map(Object.entries(instancesByKeys).flatMap(([keys, fields]) => (
    parseKeys(keys).map((key): [InstanceKey, Instance] => [key, { state: 'current', hasStack: true, overridesId: '', ...fields }])
  )));
}

export const ORGANIZATION: Organization = {
  rootId: 'r-1',
  managementAccountId: getAccountId(0),
  organizationalUnits: [
    { id: 'ou-prod', path: 'Prod', parentId: 'r-1' },
    { id: 'ou-inner', path: 'Prod/Inner', parentId: 'ou-prod' },
    { id: 'ou-named-root', path: 'Root', parentId: 'r-1' },
  ],
  accounts: [
    { id: getAccountId(0), name: 'Management', state: 'ACTIVE', parentId: 'r-1' },
    { id: getAccountId(1), name: 'App', email: 'App@example.com', state: 'ACTIVE', parentId: 'ou-prod' },
    { id: getAccountId(2), name: 'Shared', state: 'ACTIVE', parentId: 'ou-inner' },
    { id: getAccountId(3), name: 'Shared', state: 'SUSPENDED', parentId: 'ou-prod' },
    { id: getAccountId(4), name: 'App', state: 'CLOSED', parentId: 'ou-prod' },
  ],
};

// The properties below have the stored names, and every scalar is a string, as in a request from CloudFormation.
const COMMON_PROPERTIES = { format: String(SCHEMA_VERSION), planId: 'Plan', revision: ['1'], timeoutSeconds: '3600' };
const CALL_OPTIONS = { name: 'a', permissionModel: 'SERVICE_MANAGED', callAs: 'SELF', dependsOn: [], preferences: {} };

export function createPlanProperties(stackSets: RawProperties[] = [{}], properties: RawProperties = {}): RawProperties {
  return {
    ...COMMON_PROPERTIES,
    neighbours: [],
    followAccounts: 'true',
    retainOnAccountRemoval: 'false',
    accountLookups: {},
    stackSets: stackSets.map((stackSet) => ({
      ...CALL_OPTIONS,
      runOrder: '1',
      targets: { organizationalUnits: ['Prod'] },
      regions: [EAST],
      otherTargets: [],
      retain: 'false',
      terminationProtection: 'false',
      adopt: 'false',
      protectedRegions: [],
      ...stackSet,
    })),
    ...properties,
  };
}

export function createWaveProperties(stackSet: RawProperties = {}): RawProperties {
  return {
    ...COMMON_PROPERTIES,
    runOrder: '1',
    waitHandle: 'http://127.0.0.1/handle',
    backup: { bucket: 'assets', key: 'backup/', urlSuffix: 'amazonaws.com' },
    stackSets: [{
      ...CALL_OPTIONS,
      template: { url: 'http://127.0.0.1/template' },
      parameters: {},
      secretParameters: {},
      overrides: [],
      capabilities: [],
      tags: {},
      allowedFailures: '0',
      ...stackSet,
    }],
  };
}

export const PROPERTIES_BY_RESOURCE: Record<keyof typeof RESOURCE_TYPES, RawProperties> = {
  cleanup: COMMON_PROPERTIES,
  plan: createPlanProperties(),
  wave: createWaveProperties(),
  assets: { ...COMMON_PROPERTIES, bucketPrefix: 'assets', stackSets: [] },
  output: { ...COMMON_PROPERTIES, stackSet: 'a', callAs: 'SELF', account: getAccountId(1), region: EAST, outputName: 'Arn', roleName: 'Reader' },
};

export function createPlanSpec(stackSets?: RawProperties[], properties?: RawProperties): PlanSpec {
  return parsePlanProperties(createPlanProperties(stackSets, properties));
}

/** Returns the record of a plan whose deployment of `spec` succeeded. */
export function createPlanRecord(spec = createPlanSpec(), fields: Partial<ActivePlan> = {}): ActivePlan {
  const current = { revision: getRevision(spec), resolvedSelectors: { ouIds: { Prod: 'ou-prod' }, accountIds: {} }, spec };
  return { id: spec.planId, createdAt: 1, updatedAt: 10, previousStackSets: {}, status: 'succeeded', current, ...fields };
}
