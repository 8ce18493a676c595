import * as z from 'zod/mini';
import { AdoptionScanProperties, TemplateCheckProperties } from '../../lib/contract/resource-properties';
import { assertSupportedSchemaVersion, TerminalError } from './errors';
import { RawProperties } from './request';
import { ParameterHolder } from './secret-values';
import { AssetsSpec, CommonSpec, GateSpec, OutputSpec, PlanSpec, StepSpec, WaveSpec } from './specs';
import { hasUnknown } from './unknown-values';

/** In a preview, a placeholder can replace a value of any type. */
function allowUnknown<T>(schema: z.ZodMiniType<T>): z.ZodMiniType<T> {
  return z.union([schema, z.custom<T>((value) => typeof value === 'string' && hasUnknown(value))]);
}

const text = z.string();
const optionalText = z.optional(text);
const textList = allowUnknown(z.array(text));
// AWS does not document whether a request keeps an empty list or map, so each that can be empty has a default.
const listOf = <T>(element: z.ZodMiniType<T>): z.ZodMiniType<T[]> => z._default(z.array(element), () => []);
const possiblyEmptyTextList = z._default(textList, () => []);
const textMap = z._default(z.record(text, text), () => ({}));
const integer = allowUnknown(z.coerce.number());
const flag = z.pipe(z.union([z.boolean(), text]), z.transform((value) => String(value) === 'true'));

const targets = z.object({
  organizationalUnits: z.optional(textList),
  accounts: z.optional(textList),
  excludedOrganizationalUnits: z.optional(textList),
  excludedAccounts: z.optional(textList),
  includeNested: z.pipe(z.optional(z.union([z.boolean(), text])), z.transform((value) => String(value) !== 'false')),
});

const objectLocation = z.object({ bucket: text, key: text });
const templateSource = z.object({ url: text, version: optionalText, object: z.optional(objectLocation) });
const callAs = z.enum(['SELF', 'DELEGATED_ADMIN']);

const callOptions = {
  name: text,
  permissionModel: z.enum(['SERVICE_MANAGED', 'SELF_MANAGED']),
  callAs,
  dependsOn: possiblyEmptyTextList,
  preferences: z._default(z.partial(z.object({
    maxConcurrentCount: integer,
    maxConcurrentPercentage: integer,
    failureToleranceCount: integer,
    failureTolerancePercentage: integer,
    concurrencyMode: text,
    regionConcurrencyType: text,
    regionOrder: textList,
  })), {}),
};

const statedParameter = z.object({ source: z.enum(['configuration', 'default', 'none']), noEcho: flag, encodedValue: optionalText });

const stackSetTarget = z.object({
  ...callOptions,
  runOrder: integer,
  targets: z.prefault(z.extend(targets, { shared: optionalText }), {}),
  regions: textList,
  restrictions: z.optional(z.array(z.object({ targets, regions: z.optional(textList) }))),
  otherTargets: listOf(targets),
  retain: flag,
  terminationProtection: flag,
  adopt: flag,
  protectedRegions: possiblyEmptyTextList,
  stated: z.optional(z.object({
    parameters: z._default(z.record(text, statedParameter), {}),
    overrides: z._default(z.array(z.object({ targets: z.optional(targets), regions: z.optional(textList), parameterNames: textList })), []),
    tagKeys: z._default(textList, []),
    templateHash: optionalText,
  })),
  barrier: z.optional(flag),
});

const stackSetDefinition = z.object({
  ...callOptions,
  template: templateSource,
  parameters: textMap,
  secretParameters: z._default(z.record(text, z.object({
    service: z.enum(['secretsmanager', 'ssm']), id: text, jsonField: optionalText, versionStage: optionalText, versionId: optionalText,
  })), () => ({})),
  noEcho: z.optional(textList),
  overrides: listOf(z.object({ targets: z.optional(targets), regions: z.optional(textList), parameters: textMap })),
  capabilities: possiblyEmptyTextList,
  description: optionalText,
  tags: textMap,
  administrationRoleArn: optionalText,
  executionRoleName: optionalText,
  executionRoleTemplate: z.optional(templateSource),
  canary: z.optional(z.object({ targets: z.optional(targets), bakeSeconds: integer })),
  allowedFailures: integer,
});

const common = z.object({ format: integer, planId: text, revision: z.array(z.unknown()), timeoutSeconds: integer });

const stage = z.object({
  name: text,
  targets: z.optional(targets),
  regions: z.optional(textList),
  bakeSeconds: integer,
  alarmArns: possiblyEmptyTextList,
  approvalTimeoutSeconds: z.optional(integer),
});

const plan = z.object({
  stackSets: listOf(stackSetTarget),
  sharedTargets: z.optional(z.record(text, targets)),
  neighbours: possiblyEmptyTextList,
  followAccounts: flag,
  retainOnAccountRemoval: flag,
  deleteAfterSeconds: z.optional(integer),
  maxDeletedStacks: z.optional(integer),
  confirmationToken: optionalText,
  retainByDefault: z.optional(flag),
  stages: z.optional(z.array(stage)),
  changeCalendars: z.optional(textList),
  isPerAccount: z.optional(flag),
  alarmRoleName: optionalText,
  writtenValueHashes: z.optional(z.record(text, textList)),
  externalReads: z.optional(z.record(text, textList)),
  accountLookups: textMap,
});

const step = z.object({
  stage: z.optional(integer),
  stackSets: listOf(z.extend(stackSetDefinition, { runOrder: z.optional(integer) })),
  waitHandle: text,
  backup: z.extend(objectLocation, { urlSuffix: text }),
});

const wave = z.object({ runOrder: integer });

const gate = z.object({ gate: z.enum(['approval', 'bake']), remainingResourceCount: integer });

const assets = z.object({
  bucketPrefix: text,
  stackSets: z.array(z.object({ name: text, regions: textList, files: listOf(z.object({ key: text, source: objectLocation })) })),
});

const templateCheck = z.object({
  stackSets: z.array(z.extend(
    z.pick(stackSetDefinition, { name: true, template: true, parameters: true, secretParameters: true, overrides: true }),
    { adopt: z.optional(flag) },
  )),
});

const adoptionScan = z.object({ namesByCallAs: z.partialRecord(callAs, text), waitHandle: text });

const output = z.object({ stackSet: text, callAs, account: text, region: text, outputName: text, roleName: text });

const parameterHolders = z.array(z.looseObject({
  parameters: textMap, overrides: listOf(z.looseObject({ parameters: textMap })), noEcho: z.optional(z.array(text)),
}));

/** Returns the property `stackSets` unchanged, or undefined if its parameter values cannot be located. */
export function findParameterHolders({ stackSets }: RawProperties): ParameterHolder[] | undefined {
  return z.safeParse(parameterHolders, stackSets).data;
}

function parseWith<T>(schema: z.ZodMiniType<T>, properties: RawProperties): T {
  const { data, error } = z.safeParse(schema, properties);
  if (!error) return data;
  // The message lists paths only, because a value may be a secret.
  const paths = error.issues.map(({ path }) => path.join('.')).join(', ');
  throw new TerminalError('InvalidResourceProperties', `These resource properties are missing or have the wrong type: ${paths}. `
    + 'Check the deploy-time values and property overrides that the construct receives.');
}

/** Parses the properties that all resource types have. Throws `UnsupportedSchemaVersionError` if a newer release wrote them. */
export function parseCommonProperties(properties: RawProperties): CommonSpec {
  assertSupportedSchemaVersion('request', Number(properties.format));
  const { revision, ...spec } = parseWith(common, properties);
  return { ...spec, revisionInputs: revision };
}

export function parsePlanProperties(properties: RawProperties): PlanSpec {
  const commonSpec = parseCommonProperties(properties);
  const { stackSets, sharedTargets = {}, neighbours, ...spec } = parseWith(plan, properties);
  return {
    ...commonSpec,
    ...spec,
    siblingStackSetNames: neighbours,
    stackSets: stackSets.map(({ otherTargets, targets: { shared, ...ownTargets }, ...stackSet }) => (
      { ...stackSet, targets: shared ? sharedTargets[shared] : ownTargets, secondarySelectors: otherTargets }
    )),
  };
}

function parseStepProperties(properties: RawProperties): StepSpec & Pick<WaveSpec, 'stackSets'> {
  const commonSpec = parseCommonProperties(properties);
  const { stage: stageIndex = 0, stackSets, ...spec } = parseWith(step, properties);
  const byRunOrder = Map.groupBy(stackSets, ({ runOrder }) => runOrder);
  const lookahead = [...byRunOrder].flatMap(([runOrder, definitions]) => (runOrder === undefined ? [] : { runOrder, stackSets: definitions }));
  return { ...commonSpec, ...spec, stageIndex, lookahead, stackSets: byRunOrder.get(undefined) ?? [] };
}

export function parseWaveProperties(properties: RawProperties): WaveSpec {
  return { ...parseStepProperties(properties), ...parseWith(wave, properties) };
}

export function parseGateProperties(properties: RawProperties): GateSpec {
  return { ...parseStepProperties(properties), ...parseWith(gate, properties) };
}

export function parseAssetsProperties(properties: RawProperties): AssetsSpec {
  return { ...parseCommonProperties(properties), ...parseWith(assets, properties) };
}

export function parseTemplateCheckProperties(properties: RawProperties): CommonSpec & Pick<TemplateCheckProperties, 'stackSets'> {
  return { ...parseCommonProperties(properties), ...parseWith(templateCheck, properties) };
}

export function parseAdoptionScanProperties(properties: RawProperties): CommonSpec & Omit<AdoptionScanProperties, 'revision'> {
  return { ...parseCommonProperties(properties), ...parseWith(adoptionScan, properties) };
}

export function parseOutputProperties(properties: RawProperties): OutputSpec {
  return { ...parseCommonProperties(properties), ...parseWith(output, properties) };
}
