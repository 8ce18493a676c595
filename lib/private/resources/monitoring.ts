import { aws_cloudwatch as cloudwatch, aws_events as events, Duration, Stack } from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { EVENT_SOURCE } from '../../contract/notifications';
import { SynthError } from '../../contract/synth-error-codes';
import type { DashboardOptions, RolloutEventOptions } from '../../events';
import type { OrderedStackSets } from '../../ordered-stacksets';
import { assertOptionKeys } from '../model/validation/option-keys';

/** Returns a rule for the events of the stack of `scope`. Each of `options.types` must be one of `validTypes`. */
export function createEventRule(scope: Construct, id: string, options: RolloutEventOptions, validTypes: string[]): events.Rule {
  assertOptionKeys('onEvent', options, { types: true, target: true });
  const { types, target } = options;
  if (types && (!Array.isArray(types) || types.length === 0 || types.some((type) => !validTypes.includes(type)))) {
    throw new SynthError('InvalidOptionValue', `The option types is ${JSON.stringify(types)}. List one or more of ${validTypes.join(', ')}.`);
  }
  const eventPattern = { source: [EVENT_SOURCE], detailType: types, detail: { stackId: [Stack.of(scope).stackId] } };
  return new events.Rule(scope, id, { eventPattern, targets: target && [target] });
}

export function createDashboard(stackSets: OrderedStackSets, id: string, options: DashboardOptions): cloudwatch.Dashboard {
  assertOptionKeys('addDashboard', options, { dashboardName: true });
  const buildGraph = (title: string, ...left: cloudwatch.IMetric[]): cloudwatch.IWidget => (
    new cloudwatch.GraphWidget({ title, left, width: 8, view: cloudwatch.GraphWidgetView.TIME_SERIES, leftYAxis: { min: 0 } })
  );
  const buildLogTable = (title: string, eventNames: string[], fields: string): cloudwatch.IWidget => new cloudwatch.LogQueryWidget({
    title,
    width: 24,
    logGroupNames: [stackSets.logGroup.logGroupName],
    queryLines: [`fields @timestamp, event, ${fields}`, `filter event in ${JSON.stringify(eventNames)}`, 'sort @timestamp desc', 'limit 50'],
  });
  return new cloudwatch.Dashboard(stackSets, id, {
    dashboardName: options.dashboardName,
    defaultInterval: Duration.days(7),
    widgets: [
      [
        buildGraph('Failed jobs', stackSets.metricFailedWaves(), stackSets.metricFailedRemovals(), stackSets.metricFailedReconciliations()),
        buildGraph('Failed instances and held-back accounts', stackSets.metricFailedInstances(), stackSets.metricHeldBackAccounts()),
        buildGraph('Drifted instances', stackSets.metricDriftedInstances()),
      ],
      [buildLogTable('Failures', ['job-failed', 'check-failed', 'notification-failed'], 'coalesce(failure, reason) as message')],
      [buildLogTable('Failed instances', ['instance-failed'], 'stackSet, account, accountName, region, reason')],
      [buildLogTable(
        'Progress',
        ['deployment-started', 'wave-started', 'wave-passed', 'gate-waiting', 'stage-passed', 'deployment-passed', 'account-provisioned'],
        'stage, runOrder, gate, account',
      )],
    ],
  });
}
