interface Quota {
  readonly service: string;
  readonly type: 'Resource' | 'API';
  readonly resource: string;
  readonly resourceClass: string;
}

const VCPU_CLASSES = [
  'Standard/OnDemand', 'F/OnDemand', 'G/OnDemand', 'Inf/OnDemand', 'P/OnDemand', 'X/OnDemand',
  'Standard/Spot', 'F/Spot', 'G/Spot', 'Inf/Spot', 'P/Spot', 'X/Spot',
];

const API_ACTIONS_BY_SERVICE = {
  CloudWatch: [
    'DeleteAlarms', 'DeleteDashboards', 'DescribeAlarmHistory', 'DescribeAlarms', 'DescribeAlarmsForMetric', 'DisableAlarmActions',
    'EnableAlarmActions', 'GetDashboard', 'GetMetricData', 'GetMetricStatistics', 'GetMetricWidgetImage', 'ListDashboards', 'ListMetrics',
    'PutCompositeAlarm', 'PutDashboard', 'PutMetricAlarm', 'PutMetricData', 'SetAlarmState',
  ],
  Logs: [
    'CreateLogGroup', 'CreateLogStream', 'DeleteLogGroup', 'DescribeLogGroups', 'DescribeLogStreams', 'FilterLogEvents', 'GetLogEvents',
    'GetQueryResults', 'PutLogEvents', 'StartQuery',
  ],
  ECR: ['BatchCheckLayerAvailability', 'BatchGetImage', 'CompleteLayerUpload', 'GetAuthorizationToken', 'GetDownloadUrlForLayer', 'PutImage'],
  KMS: [
    'CreateAlias', 'CreateGrant', 'CreateKey', 'CryptographicOperationsEcc', 'CryptographicOperationsRsa', 'CryptographicOperationsSymmetric',
    'DescribeKey', 'GetKeyPolicy', 'GetKeyRotationStatus', 'GetPublicKey', 'ListAliases', 'ListGrants', 'ListKeys', 'ListResourceTags',
    'PutKeyPolicy', 'RetireGrant', 'RevokeGrant',
  ],
};

const QUOTAS: Quota[] = [
  ...VCPU_CLASSES.map((resourceClass): Quota => ({ service: 'EC2', type: 'Resource', resource: 'vCPU', resourceClass })),
  ...Object.entries(API_ACTIONS_BY_SERVICE).flatMap(([service, actions]) =>
    actions.map((resource): Quota => ({ service, type: 'API', resource, resourceClass: 'None' }))),
];

/** Returns a template with an alarm for each of `QUOTAS`. At about 95 KB, it exceeds the 51,200-byte limit of `TemplateBody`. */
export function createQuotaAlarmsTemplate(): string {
  return JSON.stringify({
    AWSTemplateFormatVersion: '2010-09-09',
    Description: 'Alarms on service quotas that are nearly used up',
    Parameters: {
      AlertTopicArn: {
        Type: 'AWS::SSM::Parameter::Value<String>',
        Description: 'The SSM parameter that holds the ARN of the alert topic',
        Default: '/baseline/alerting/topic-arn',
      },
      ThresholdPercent: { Type: 'Number', Description: 'The share of a quota at which its alarm goes off', MinValue: 1, MaxValue: 100 },
    },
    Resources: Object.fromEntries(QUOTAS.map((quota) => [formatQuotaName(quota).replace(/\W/g, ''), createAlarmResource(quota)])),
  }, undefined, 2);
}

function formatQuotaName({ service, type, resource, resourceClass }: Quota): string {
  return type === 'API' ? `${service} ${resource}` : `${service} ${resourceClass} ${resource}`;
}

function createAlarmResource(quota: Quota): object {
  const dimensions = { Service: quota.service, Type: quota.type, Resource: quota.resource, Class: quota.resourceClass };
  const isRate = quota.type === 'API';
  const metric = {
    Namespace: 'AWS/Usage',
    MetricName: isRate ? 'CallCount' : 'ResourceCount',
    Dimensions: Object.entries(dimensions).map(([Name, Value]) => ({ Name, Value })),
  };
  return {
    Type: 'AWS::CloudWatch::Alarm',
    Properties: {
      AlarmDescription: `The quota of ${formatQuotaName(quota)} is nearly used up`,
      Metrics: [
        { Id: 'percent', Expression: `100 * usage${isRate ? ' / PERIOD(usage)' : ''} / SERVICE_QUOTA(usage)` },
        { Id: 'usage', ReturnData: false, MetricStat: { Stat: isRate ? 'Sum' : 'Maximum', Period: 300, Metric: metric } },
      ],
      EvaluationPeriods: 1,
      ComparisonOperator: 'GreaterThanOrEqualToThreshold',
      Threshold: { Ref: 'ThresholdPercent' },
      TreatMissingData: 'notBreaching',
      AlarmActions: [{ Ref: 'AlertTopicArn' }],
    },
  };
}
