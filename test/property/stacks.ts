import { App, aws_cloudwatch as cloudwatch, aws_events as events, CfnStackSet, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { AccountChanges, Canary, Capability, OrderedStackSets, Ordering, PermissionModel, StackSetTemplate } from '../../lib';
import { createRoleTemplateText, getAccountId } from '../support/fixtures';
import { DRIFT_INTERVAL_SECONDS } from './drift';
import { SECRET } from './invariants';
import { getDependencies, getEffectiveOverride } from './model';
import { APPROVAL_TIMEOUT_SECONDS, CALENDAR_NAME, type StageSettings } from './stages';

function createTemplateText(version, { hasNoEchoParameter = true, hasSecret = false, description = undefined as string | undefined }) {
  return JSON.stringify({
    Description: description,
    Parameters: {
      Value: { Type: 'String' },
      Password: { Type: 'String', NoEcho: hasNoEchoParameter, Default: '' },
      // Without `hasNoEchoParameter` a scenario expects imports, which AWS rejects for any NoEcho parameter.
      ...hasSecret && hasNoEchoParameter && { Unstated: { Type: 'String', NoEcho: true, Default: '' } },
    },
    Resources: { Queue: { Type: 'AWS::SQS::Queue', Properties: { DelaySeconds: version } } },
  });
}

function synthesizeStack(outdir, name, addConstructs) {
  const app = new App({ outdir, treeMetadata: false, analyticsReporting: false });
  addConstructs(new Stack(app, name));
  return { assemblyDirectory: app.synth().directory, stackName: name };
}

function buildPermissionOptions({ selfManaged, stackSetWithCustomRole, unmanagedStackSet }, name) {
  if (selfManaged.includes(name)) return { permissionModel: PermissionModel.selfManaged() };
  if (name !== stackSetWithCustomRole || name === unmanagedStackSet?.name) return { permissionModel: PermissionModel.serviceManaged() };
  const roleName = `stacksets-exec-custom-${name}`;
  const template = StackSetTemplate.fromString(createRoleTemplateText(roleName));
  return {
    permissionModel: PermissionModel.serviceManaged({ executionRole: { roleName, template } }),
    capabilities: [Capability.NAMED_IAM, Capability.AUTO_EXPAND],
  };
}

function buildStage(stack: Stack, { name, ouPath, region, bakeSeconds, hasAlarm, requireApproval }: StageSettings) {
  return {
    name,
    targets: ouPath ? { organizationalUnits: [ouPath] } : undefined,
    regions: region ? [region] : undefined,
    bakeTime: Duration.seconds(bakeSeconds),
    alarms: hasAlarm ? [cloudwatch.Alarm.fromAlarmName(stack, `Alarm-${name}`, name)] : undefined,
    requireApproval,
    approvalTimeout: requireApproval ? Duration.seconds(APPROVAL_TIMEOUT_SECONDS) : undefined,
  };
}

export function synthesizeBaselineStack(outdir, scenario, configuration, { constructId, revision, timeoutSeconds, confirmationToken, rollout }) {
  const deleteAfter = scenario.deleteAfterSeconds === undefined ? undefined : Duration.seconds(scenario.deleteAfterSeconds);
  const password = scenario.hasNoEchoParameter ? SECRET : '';
  const retainStacksOnAccountRemoval = deleteAfter ? undefined : scenario.retainStacksOnAccountRemoval;
  return synthesizeStack(outdir, 'Baseline', (stack) => new OrderedStackSets(stack, constructId, {
    revision,
    timeout: timeoutSeconds && Duration.seconds(timeoutSeconds),
    canary: scenario.canary ? Canary.oneInstance() : Canary.none(),
    accountChanges: scenario.followAccounts ? AccountChanges.follow({ deleteAfter, retainStacksOnAccountRemoval }) : AccountChanges.ignore(),
    maxDeletedStacks: scenario.maxDeletedStacks,
    confirmationToken,
    stages: rollout.stages.map((stage) => buildStage(stack, stage)),
    ordering: rollout.isPerAccount ? Ordering.PER_ACCOUNT : undefined,
    changeCalendars: rollout.hasCalendar ? [CALENDAR_NAME] : undefined,
    driftDetection: scenario.checksDrift ? { schedule: events.Schedule.rate(Duration.seconds(DRIFT_INTERVAL_SECONDS)) } : undefined,
    adopt: scenario.unmanagedStackSet?.adopt,
    stackSets: Object.entries<any>(configuration).map(([name, set]) => ({
      name,
      runOrder: set.runOrder,
      barrier: rollout.barriers.includes(name),
      template: StackSetTemplate.fromString(createTemplateText(set.version, {
        hasNoEchoParameter: scenario.hasNoEchoParameter, hasSecret: scenario.unmanagedStackSet?.hasSecret,
      })),
      parameters: { Value: set.value, Password: password },
      parameterOverrides: [getEffectiveOverride(set) ?? []].flat().map(({ ouPath, region, value }) => ({
        targets: { organizationalUnits: [ouPath] }, regions: region && [region], parameters: { Value: value, Password: password },
      })),
      targets: {
        organizationalUnits: set.targets.ouPaths,
        accounts: set.targets.accounts?.map((index) => `Account${index}`),
        excludedOrganizationalUnits: set.targets.excludedOuPaths,
        excludedAccounts: set.targets.excludedAccounts?.map(getAccountId),
        includeNested: !set.targets.excludeNested,
      },
      regions: set.regions,
      restrictions: set.regions.includes(set.restriction?.region)
        ? [{ regions: [set.restriction.region], targets: { organizationalUnits: [set.restriction.ouPath] } }]
        : undefined,
      dependsOn: getDependencies(configuration, name),
      ...buildPermissionOptions(scenario, name),
      removalPolicy: set.retain ? RemovalPolicy.RETAIN : RemovalPolicy.DESTROY,
      allowedFailures: set.allowedFailures,
      operationPreferences: set.preferences,
    })),
  }));
}

/** Synthesizes a stack with a native stack set, which targets `ouId`, or accounts 1 and 2 if `isSelfManaged`. */
export function synthesizeUnmanagedStack(outdir, { name, hasTag, hasSecret, hasNoEchoParameter, hasNonAsciiText }, isSelfManaged, ouId) {
  const createSecret = (parameterValue) => (hasSecret ? [{ parameterKey: 'Unstated', parameterValue }] : []);
  return synthesizeStack(outdir, 'Foreign', (stack) => new CfnStackSet(stack, 'Set', {
    stackSetName: name,
    templateBody: createTemplateText(9, { hasNoEchoParameter, hasSecret, description: hasNonAsciiText ? 'Grüße' : undefined }),
    tags: hasTag ? [{ key: 'team', value: 'audit' }] : undefined,
    parameters: [{ parameterKey: 'Value', parameterValue: 'unmanaged' }, ...createSecret('adopted-base')],
    permissionModel: isSelfManaged ? 'SELF_MANAGED' : 'SERVICE_MANAGED',
    autoDeployment: isSelfManaged ? undefined : { enabled: false },
    stackInstancesGroup: [{
      regions: ['us-east-1'],
      deploymentTargets: isSelfManaged ? { accounts: [getAccountId(1), getAccountId(2)] } : { organizationalUnitIds: [ouId] },
      parameterOverrides: [{ parameterKey: 'Value', parameterValue: 'overridden' }, ...createSecret('adopted-override')],
    }],
  }));
}
