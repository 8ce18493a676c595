import { aws_s3 as s3, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { SecretReference, StackSetTemplate } from '../../lib';
import { deployAndExpectSuccess, destroyAndExpectSuccess, createEmptyStack, createOrganization, createStack, createTemplate, listTemplateVersions } from '../support/fixtures';
import { createStackSetOptions, getSynthErrors, matchError } from './support';

/** Returns the resources on which the construct's policy allows `action`, each as JSON. */
function listGrantedResources(stack, action) {
  const [, policy] = Object.entries(Template.fromStack(stack).findResources('AWS::IAM::Policy')).find(([id]) => id.includes('Grants'))!;
  return policy.Properties.PolicyDocument.Statement
    .filter(({ Action }) => [Action].flat().includes(action))
    .flatMap(({ Resource }) => Resource)
    .map((resource) => JSON.stringify(resource));
}

/** Returns the largest `count` for which `createStackWithCount(count)` synthesizes, by binary search. */
function findMaxValidCount(createStackWithCount) {
  let [validCount, invalidCount] = [1, 33];
  while (invalidCount - validCount > 1) {
    const count = Math.floor((validCount + invalidCount) / 2);
    if (getSynthErrors(createStackWithCount(count)) === '') validCount = count;
    else invalidCount = count;
  }
  return validCount;
}

describe('the size of the role\'s policies', () => {
  const createStackWithSecrets = (count, prefix = 'old') => createStack(createStackSetOptions(count, (index) => ({
    template: createTemplate({ parameters: { Token: { NoEcho: true } } }),
    secretParameters: { Token: SecretReference.fromSecureString(`/baseline/${prefix}/forwarder-token-${index}`) },
  })));

  function createStackWithConstructs(count, firstSet = 'old') {
    const stack = createEmptyStack();
    for (let index = 0; index < count; index++) {
      createStack([{
        name: index ? `set${index}` : firstSet,
        template: createTemplate({ parameters: { Token: { NoEcho: true } } }),
        secretParameters: { Token: SecretReference.fromSecureString('/token') },
      }], {}, stack, `Sets${index}`);
    }
    return stack;
  }

  test('too many secrets are rejected with the size and the fix', () => {
    expect(getSynthErrors(createStackWithSecrets(40))).toMatch(matchError('PolicyTooLarge', /policy would take about \d{4} characters, and the limit is 3400\. Use fewer distinct secrets/));
  });

  test('as many secrets as synth accepts can all be replaced in one update', async () => {
    const count = findMaxValidCount(createStackWithSecrets);
    expect(count).toBeGreaterThanOrEqual(20);
    const org = createOrganization({ Prod: 1 });
    for (const prefix of ['old', 'new']) {
      for (let index = 0; index < count; index++) org.putParameter(`/baseline/${prefix}/forwarder-token-${index}`, 'secret');
      await deployAndExpectSuccess(org, createStackWithSecrets(count, prefix));
    }
  });

  test('constructs that fit individually but not together are reported once', () => {
    expect(getSynthErrors(createStackWithConstructs(16)).match(/the 16 OrderedStackSets of this stack .* characters/g)).toHaveLength(1);
  });

  test('as many constructs as synth accepts deploy, and one of them can change', async () => {
    const count = findMaxValidCount(createStackWithConstructs);
    expect(count).toBeGreaterThanOrEqual(8);
    const org = createOrganization({ Prod: 1 });
    org.putParameter('/token', 'secret');
    await deployAndExpectSuccess(org, createStackWithConstructs(count));
    await deployAndExpectSuccess(org, createStackWithConstructs(count, 'new'));
  });
});

describe('templates in buckets', () => {
  function createStackWithBucketTemplates(count) {
    const stack = createEmptyStack();
    const buckets = ['even', 'odd'].map((name) => s3.Bucket.fromBucketName(stack, name, name));
    return createStack(createStackSetOptions(count, (index) => ({ template: StackSetTemplate.fromBucket(buckets[index % 2], `${index}.json`) })), {}, stack);
  }
  const listGrantedObjects = (stack) => listGrantedResources(stack, 's3:GetObject').map((arn) => /:s3:::([^"]+)/.exec(arn)![1]).sort();

  test('are granted one by one up to five, and by bucket beyond that', () => {
    expect(listGrantedObjects(createStackWithBucketTemplates(5))).toEqual(['even/0.json', 'even/2.json', 'even/4.json', 'odd/1.json', 'odd/3.json']);
    expect(listGrantedObjects(createStackWithBucketTemplates(6))).toEqual(['even/*', 'odd/*']);
  });

  test('are deployed by the matching stack set when there are 60', async () => {
    const org = createOrganization({ Prod: 1 });
    const indexes = [...Array(60).keys()];
    for (const index of indexes) {
      const Queue = { Type: 'AWS::SQS::Queue', Properties: { DelaySeconds: index } };
      org.putObject(index % 2 ? 'odd' : 'even', `${index}.json`, JSON.stringify({ Resources: { Queue } }));
    }
    await deployAndExpectSuccess(org, createStackWithBucketTemplates(60));
    expect(indexes.flatMap((index) => listTemplateVersions(org, `set${index}`))).toEqual(indexes);
    await destroyAndExpectSuccess(org);
  });

  test('are both granted where two other stacks give their buckets the same id', () => {
    const stack = createEmptyStack();
    const buckets = ['One', 'Two'].map((name) => new s3.Bucket(new Stack(stack.node.root, name), 'Templates'));
    createStack(createStackSetOptions(2, (index) => ({ template: StackSetTemplate.fromBucket(buckets[index], 'template.yaml') })), {}, stack);
    expect(listGrantedResources(stack, 's3:GetObject')).toEqual([expect.stringContaining('One:'), expect.stringContaining('Two:')]);
  });

  test('keep a version id that contains reserved URL characters', () => {
    const stack = createEmptyStack();
    createStack([{ name: 'roles', template: StackSetTemplate.fromBucket(s3.Bucket.fromBucketName(stack, 'Bucket', 'templates'), 'roles.yaml', '3/L4+x') }], {}, stack);
    const [wave] = Object.values(Template.fromStack(stack).findResources('Custom::StackSetWave'));
    expect(JSON.stringify(wave.Properties.stackSets[0].template.url)).toContain('/roles.yaml?versionId=3%2FL4%2Bx"');
  });
});
