import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes a YAML template for each stack set of `waves` next to the running bundle. Returns a function that gives the path of each. */
export function writeTemplates(waves: string[][], { version = 1, alarmCount = 0 } = {}): (stackSetName: string) => string {
  const directory = mkdtempSync(join(__dirname, 'templates-'));
  const getTemplatePath = (stackSetName: string): string => join(directory, `${stackSetName}.yaml`);
  for (const stackSetName of waves.flat()) {
    const alarms = Array.from({ length: alarmCount }, (_, index) => renderAlarmResource(stackSetName, index));
    writeFileSync(getTemplatePath(stackSetName), renderQueueTemplate(stackSetName, version) + alarms.join(''));
  }
  return getTemplatePath;
}

function renderQueueTemplate(stackSetName: string, version: number): string {
  return `Description: ${stackSetName}
Parameters:
  Team:
    Type: String
    Default: platform
Resources:
  Queue:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: ${version}
      Tags:
        - Key: Team
          Value: !Ref Team
`;
}

function renderAlarmResource(stackSetName: string, index: number): string {
  return `  Alarm${index}:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub 'Backlog ${index} of ${stackSetName} in \${AWS::Region}'
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions:
        - Name: QueueName
          Value: !GetAtt Queue.QueueName
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      Threshold: ${100 * (index + 1)}
      ComparisonOperator: GreaterThanThreshold
`;
}
