import { diffResources } from '../../cli/plan/changes/resource-changes';
import { createUnknown } from '../../lambda/api';

const HEADER = {
  Parameters: { Name: { Type: 'String' }, Hidden: { Type: 'String' } },
  Conditions: {
    IsOn: { 'Fn::Equals': [{ Ref: 'Name' }, 'on'] },
    IsOff: { 'Fn::Not': [{ Condition: 'IsOn' }] },
    IsHidden: { 'Fn::Equals': [{ Ref: 'Hidden' }, 'on'] },
  },
};
const NAME = { Ref: 'Name' };
const UNKNOWN = createUnknown('name');

const createQueue = (Properties = {}, attributes = {}) => ({ Type: 'AWS::SQS::Queue', Properties, ...attributes });

function listChanges(currentResources, nextResources, nextName) {
  const [current, next] = [[currentResources, 'on'], [nextResources ?? currentResources, nextName]].map(([Resources, Name]) => (
    { template: { ...HEADER, Resources }, parameters: { Name, Hidden: '****' }, account: '111122223333', region: 'us-east-1' }
  ));
  return diffResources(current, next, false).map(({ action, logicalId, causes }) => [action, logicalId, ...causes].join(' '));
}

test.each([
  ['a parameter in a property that needs a replacement', { A: createQueue({ QueueName: NAME }) }, 'x', ['replace A QueueName']],
  ['an unknown value in that property', { A: createQueue({ QueueName: NAME }) }, UNKNOWN, ['mayReplace A QueueName']],
  ['a condition that becomes false', { A: createQueue({}, { Condition: 'IsOn' }) }, 'x', ['delete A']],
  ['a condition that becomes unknown', { A: createQueue({}, { Condition: 'IsOn' }) }, UNKNOWN, ['mayDelete A Condition']],
  ['a condition that stays unknown', { A: createQueue({}, { Condition: 'IsHidden' }) }, 'x', []],
  ['a retained resource', { A: createQueue({}, { Condition: 'IsOn', DeletionPolicy: 'Retain' }) }, 'x', ['retain A']],
  ['a branch of Fn::If', { A: createQueue({ QueueName: { 'Fn::If': ['IsOff', 'a', { Ref: 'AWS::NoValue' }] } }) }, 'x', ['replace A QueueName']],
  ['a parameter beside an unreadable one', { A: createQueue({ QueueName: { 'Fn::Base64': { 'Fn::Sub': '${Hidden}${Name}' } } }) }, 'x', [
    'replace A QueueName',
  ]],
  ['a parameter of a custom resource', { A: { Type: 'Custom::Thing', Properties: { Name: NAME } } }, 'x', ['update A Name']],
  ['references to a replaced resource', {
    A: createQueue({ QueueName: NAME }),
    B: createQueue({ QueueName: { 'Fn::Sub': '${A.QueueName}-b' } }),
    C: createQueue({ RedrivePolicy: { deadLetterTargetArn: { 'Fn::GetAtt': ['B', 'Arn'] } } }),
  }, 'x', ['replace A QueueName', 'replace B QueueName', 'update C RedrivePolicy']],
  ['a loop', { 'Fn::ForEach::Queues': ['Id', { 'Fn::Split': [',', NAME] }, { 'Q${Id}': createQueue() }] }, 'x', ['delete Qon', 'add Qx']],
])('a changed parameter: %s', (_title, resources, nextName, expected) => {
  expect(listChanges(resources, undefined, nextName)).toEqual(expected);
});

test('an expression that is rewritten to the same value is no change', () => {
  const rewritten = createQueue({ QueueName: { 'Fn::Sub': '${Name}-${AWS::Region}' } });
  expect(listChanges({ A: createQueue({ QueueName: 'on-us-east-1' }) }, { A: rewritten }, 'on')).toEqual([]);
});
