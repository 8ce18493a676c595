import { aws_lambda as lambda, aws_s3_assets as assets } from 'aws-cdk-lib';
import { expectFinishedBeforeStart, deployAndExpectSuccess, getAccountId } from '../support/fixtures';
import {
  addAccount, createBaselineOrganization, createBaselineStack, expectCleanDestroy, listAttemptsExceptRetries, listExpectedNewAccountAttempts,
  PERMISSION_MODEL_NAMES,
} from './baseline';
import { currentRelease, listCodeUpdateTimes, listReleasedInvocations, useReleasedVersion } from './releases';

const released = useReleasedVersion();

/** Replaces only the provider's code, so that no custom resource request cancels the running job. */
function replaceHandlerCode(stack, { handlerDirectory }) {
  const code = new assets.Asset(stack, 'ReplacementCode', { path: handlerDirectory });
  for (const construct of stack.node.findAll()) {
    if (construct instanceof lambda.CfnFunction && construct.stack === stack) {
      construct.code = { s3Bucket: code.s3BucketName, s3Key: code.s3ObjectKey };
    }
  }
  return stack;
}

describe.each(PERMISSION_MODEL_NAMES)('%s', (model) => {
  test.each([
    ['the released code started is finished by the current code', released, currentRelease],
    ['the current code started is finished by the released code', currentRelease, released],
  ])('a reconciliation that %s', async (_, firstRelease, secondRelease) => {
    // The new account's attempt in wave 2 outlasts a Lambda invocation, so the other code resumes from the stored operation.
    const instanceSeconds = ({ stackSet, account }) => (stackSet === 'spokes' && account === getAccountId(9) ? 2000 : 2);
    const org = await createBaselineOrganization(model, { instanceSeconds });
    // The released code returns only to a stack whose upgrade has not succeeded, so the released version creates the stack.
    const createStackWithCode = (release) => replaceHandlerCode(createBaselineStack(released, model), release);
    await deployAndExpectSuccess(org, createStackWithCode(firstRelease));
    await org.advance(300);
    addAccount(org);
    const startRun = await org.advance(1500);
    const runningExecutions = startRun.executions.filter(({ status }) => status === 'RUNNING');
    expect(runningExecutions).toHaveLength(1);
    const [execution] = runningExecutions;

    const swapRun = await deployAndExpectSuccess(org, createStackWithCode(secondRelease));
    expect([listCodeUpdateTimes(swapRun).length, execution.status]).toEqual([1, 'RUNNING']);
    const finishRun = await org.advance(2400);

    const isRunByReleasedCode = (run) => listReleasedInvocations(run).some(({ jobId }) => jobId === execution.input.jobId);
    expect([startRun, finishRun].map(isRunByReleasedCode)).toEqual([firstRelease === released, secondRelease === released]);
    expect(execution.status).toBe('SUCCEEDED');
    const attempts = [startRun, swapRun, finishRun].flatMap((run) => run.attempts).filter(({ end }) => end <= execution.end!);
    const jobRun = { ...finishRun, attempts };
    expect(listAttemptsExceptRetries(jobRun)).toEqual(listExpectedNewAccountAttempts());
    expectFinishedBeforeStart(jobRun, 'roles', 'retained');
    expectFinishedBeforeStart(jobRun, 'spokes', 'worker');
    await expectCleanDestroy(org, ['legacy', 'retained']);
  });
});
