// The provider's invariants, asserted on the simulator's state. Each message starts with the name of the violated invariant.
// This module imports nothing from the product.
import assert from 'node:assert';
import type { Attempt, Run, SimulatedOrganization } from '../../simulator';
import { findDisclosures, listReadableTexts } from '../support/secrets';
import type { Configuration } from './configuration';
import { computeExpectedInstances, type ExpectedInstance, getDeployedStacks, getInstanceKey, isOrderedBefore, listRetainedStacks } from './model';
import type { RunState } from './run-state';
import { listStageIndexes } from './stages';

export const SECRET = 'hunter2-correct-horse';

const WRITE_OPERATION = /^(Create|Update|Delete|Import|Stop)Stack(Set|Instances|sToStackSet)/;

/** Returns the instances that `configuration` describes, with the same definition, for every one of `memberships`. */
function getAlwaysExpected(
  configuration: Configuration | undefined, state: RunState, memberships = state.memberships,
): Map<string, ExpectedInstance> {
  const expectations = memberships.map((membership) => computeExpectedInstances(configuration, membership, state.selfManagedSets));
  return new Map([...expectations.at(-1)!].filter(([key, { definition }]) => expectations.every((each) => each.get(key)?.definition === definition)));
}

/** Returns the keys of the instances that `configuration` describes for at least one of `state.memberships`. */
function getEverExpectedKeys(configuration: Configuration | undefined, state: RunState): Set<string> {
  return new Set(state.memberships.flatMap((membership) => [...computeExpectedInstances(configuration, membership, state.selfManagedSets).keys()]));
}

function getCurrentlyExpected(state: RunState): Map<string, ExpectedInstance> {
  return computeExpectedInstances(state.deployedConfiguration, state.currentMembership, state.selfManagedSets);
}

function isAlwaysExpected(key: string, configuration: Configuration | undefined, state: RunState): boolean {
  return state.memberships.every((membership) => computeExpectedInstances(configuration, membership, state.selfManagedSets).has(key));
}

/** Returns true if `account` has not joined, moved, closed or left within `state.memberships`. */
function isAccountUnchanged(account: string, state: RunState): boolean {
  return new Set(state.memberships.map((membership) => JSON.stringify(membership[account]))).size === 1;
}

/** Returns true if neither an account change nor an external operation has affected the instance. */
function isUnaffected({ stackSet, account }: { stackSet: string; account: string }, state: RunState): boolean {
  return isAccountUnchanged(account, state) && !state.externallyModifiedSets.has(stackSet) && !state.blockedAccounts.has(account);
}

function updateBlockedAccounts(org: SimulatedOrganization, state: RunState): void {
  if (!state.hasNoEchoParameter && !state.unknowns.importRequiresSameDefinition) return;
  listRetainedStacks(org).forEach(({ account }) => state.blockedAccounts.add(account));
}

/** Called at the start of each attempt. */
export function checkAttempt(org: SimulatedOrganization, attempt: Attempt, state: RunState): void {
  const { deployedConfiguration: deployed, attemptedConfiguration: attempted } = state;
  const key = getInstanceKey(attempt);
  const description = `${attempt.action} of ${key} at ${Math.round(org.now)} s (${state.stage})`;
  const isExternal = state.externallyModifiedSets.has(attempt.stackSet);
  assert(attempt.stackSet !== state.unmanagedSetName || isExternal, `ownership: ${description}`);
  if (attempt.action === 'DELETE') return checkDeleteAttempt(org, attempt, state, description);
  if (isExternal) return;
  updateBlockedAccounts(org, state);
  const hasRetainedStack = listRetainedStacks(org).some((stack) => getInstanceKey(stack) === key);
  assert(attempt.action !== 'CREATE' || !hasRetainedStack, `no duplicate: ${description}, which has a retained stack`);

  const stacks = getDeployedStacks(org);
  if (state.stage === 'waves' && isAccountUnchanged(attempt.account, state) && getAlwaysExpected(attempted, state).has(key)) {
    const [stageIndex] = listStageIndexes(state.rollout, attempt, state.memberships);
    for (const [earlierKey, expected] of getAlwaysExpected(attempted, state)) {
      const isEarlierWave = isOrderedBefore(attempted, expected.stackSet, attempt.stackSet);
      const stageOffset = Math.max(...listStageIndexes(state.rollout, expected, state.memberships)) - stageIndex;
      const isAwaited = !state.rollout.isPerAccount || expected.account === attempt.account || state.rollout.barriers.includes(expected.stackSet);
      const mustPrecede = stageOffset < 0 || (stageOffset === 0 && isEarlierWave && isAwaited);
      if (!mustPrecede || stacks.get(earlierKey)?.definition === expected.definition) continue;
      const isHeldBack = state.failedAccounts.union(state.blockedAccounts).has(expected.account)
        && (expected.account !== attempt.account || !isEarlierWave);
      assert(isHeldBack, `order: ${description} while ${earlierKey} was not deployed`);
    }
  }
  if (state.stage === 'idle' && attempt.action === 'CREATE' && state.isConverged) {
    for (const [earlierKey, { stackSet, account }] of getAlwaysExpected(deployed, state, state.memberships.slice(1))) {
      const isMissing = account === attempt.account && isOrderedBefore(deployed, stackSet, attempt.stackSet) && !stacks.has(earlierKey);
      assert(!isMissing, `order: ${description} before ${earlierKey}`);
    }
    assert(getEverExpectedKeys(deployed, state).has(key), `targets: ${description} is not targeted`);
  }
  if (attempt.action === 'UPDATE' && state.isConverged && state.stage !== 'rollback' && stacks.has(key)) {
    const isTargeted = [deployed, attempted].some((configuration) => getEverExpectedKeys(configuration, state).has(key));
    const isAdopted = state.retainableSets.has(attempt.stackSet);
    assert(isTargeted || isAdopted, `pending deletion: ${description}, which is not targeted`);
  }
}

function checkDeleteAttempt(org: SimulatedOrganization, attempt: Attempt, state: RunState, description: string): void {
  const { deployedConfiguration: deployed, attemptedConfiguration: attempted, stage } = state;
  const key = getInstanceKey(attempt);
  const stacks = getDeployedStacks(org);
  const effectiveConfiguration = { cleanup: attempted, destroy: {} }[stage as string] ?? deployed;
  assert(!isAlwaysExpected(key, effectiveConfiguration, state), `no loss: ${description} is targeted`);
  if (!stacks.has(key)) return;
  state.deletions.checkDeletion(stacks.get(key)!, description, { stage, configuration: effectiveConfiguration, now: org.now });
  if (stage === 'waves' || stage === 'rollback') {
    assert(state.stableStacks.get(key)?.stackId !== stacks.get(key)!.stackId, `no loss: ${description} existed before the deployment`);
  }
  if (stage === 'cleanup' && state.isConverged) assert(!deployed?.[attempt.stackSet]?.retain, `no loss: ${description} is retained`);

  if (!state.isConverged || stage === 'preparing') return;
  const orderingConfiguration = stage === 'rollback' ? attempted : deployed;
  const keptKeys = getEverExpectedKeys(effectiveConfiguration, state);
  for (const [otherKey, { stackSet, account }] of stacks) {
    const isUntargeted: boolean = !keptKeys.has(otherKey) && (stage !== 'rollback' || !state.stacksBeforeRun.has(otherKey));
    const isReachable = !state.deletions.mayBePending(account) && state.currentMembership[account]?.closed === undefined;
    const isRetained = stage !== 'rollback' && (deployed?.[stackSet]?.retain || attempted?.[stackSet]?.retain);
    const isInScope = (stage !== 'idle' || account === attempt.account) && stackSet !== state.unmanagedSetName;
    const isPendingRemoval: boolean = isUntargeted && isReachable && !isRetained && isInScope;
    assert(!(isPendingRemoval && isOrderedBefore(orderingConfiguration, attempt.stackSet, stackSet)), `order: ${description} before ${otherKey}`);
  }
}

/** Called after each deploy, destroy and advance. */
export function checkRun(org: SimulatedOrganization, run: Run, state: RunState): void {
  const { deployedConfiguration: deployed, attemptedConfiguration: attempted } = state;
  const stackIds = new Set(org.stacks().map((stack) => stack.stackId));
  const resultingConfiguration = /(ROLLBACK_COMPLETE|FAILED)$/.test(run.status) ? deployed : attempted ?? deployed;
  updateBlockedAccounts(org, state);
  const isFailedDeployment = attempted !== undefined && state.stage !== 'destroy' && !/^(CREATE|UPDATE)_COMPLETE$/.test(run.status);
  for (const stackId of state.retainedStackIds) {
    assert(!isFailedDeployment || stackIds.has(stackId), `no loss: the retained stack ${stackId} was deleted`);
  }
  for (const [key, stack] of state.stacksBeforeRun) {
    const isExpected = [deployed, resultingConfiguration].every((configuration) => isAlwaysExpected(key, configuration, state));
    assert(!isExpected || state.stage === 'destroy' || stackIds.has(stack.stackId), `no loss: ${key} was deleted`);
  }
  if (state.stage === 'idle' && state.rollout.stages.length > 0) checkNoUngatedChange(org, state);
  for (const { operation, input } of run.calls.filter((call) => WRITE_OPERATION.test(call.operation) && call.source === 'provider')) {
    assert(input.StackSetName !== state.unmanagedSetName, `ownership: ${operation} on ${state.unmanagedSetName}`);
    const stopsExternalOperation = operation === 'StopStackSetOperation' && state.externalOperationIds.includes(input.OperationId);
    assert(!stopsExternalOperation, `ownership: the external operation ${input.OperationId} was stopped`);
  }
  // After a lost reply the SDK repeats DeleteStackSet, which IAM denies because the deleted stack set has no owner tag.
  const isRepeatedDelete = ({ operation, input }): boolean => operation === 'DeleteStackSet' && !org.stackSetNames().includes(input.StackSetName);
  const deniedCall = run.allCalls.find((call) => /AccessDenied/.test(call.error ?? '') && !isRepeatedDelete(call));
  const mayBeDenied = state.stage === 'destroy' || run.status === 'ROLLBACK_COMPLETE' || state.unknowns.slowPropagation;
  assert(!deniedCall || mayBeDenied, `permissions: ${deniedCall?.operation} was denied`);
  const countNotifications = (type: string): number => run.notifications.filter((notification) => notification.type === type).length;
  const deploymentCount = run.events.filter(({ resourceType, status }) => (
    resourceType === 'AWS::CloudFormation::Stack' && /^(CREATE|UPDATE)_IN_PROGRESS$/.test(status)
  )).length;
  for (const type of ['DEPLOYMENT_STARTED', 'DEPLOYMENT_SUCCEEDED', 'DEPLOYMENT_FAILED']) {
    assert(countNotifications(type) <= deploymentCount, `notifications: ${type} was sent ${countNotifications(type)} times`);
  }
  if (/^(CREATE|UPDATE)_COMPLETE$/.test(run.status)) assert.equal(countNotifications('DEPLOYMENT_FAILED'), 0, 'notifications: a false failure');
  const visibleTexts = [
    run.logs.map(({ message }) => message), run.events.map(({ reason }) => reason), ...run.executions.map(({ payloads }) => payloads),
  ].flat();
  assert(!visibleTexts.some((text) => text?.includes(SECRET) || text?.includes('X-Amz-Signature')), 'redaction: a secret was disclosed');
  const guesses = ['one', 'two', 'three', 'four'].map((Value) => ({ Value, Password: SECRET }));
  assert.deepEqual(findDisclosures(listReadableTexts([run]), guesses, '', ['Password']), [], 'encryption: a secret was stored');
  const unexpectedPasswords = org.stacks().map(({ parameters }) => parameters.Password).filter((password) => password && password !== SECRET);
  assert.deepEqual(unexpectedPasswords, [], 'encryption: a stack received a ciphertext');
  for (const { stackId, template, parameters } of org.stacks()) {
    assert(!template.includes('?'), `adoption: ${stackId} received a substituted template`);
    assert.equal(parameters.Unstated, state.unstatedValuesByStackId.get(stackId) ?? parameters.Unstated, `adoption: ${stackId} lost a NoEcho value`);
  }
  const reasons = run.events.map(({ reason = '' }) => (state.mayTimeOut ? reason.replace(/Wave \d( of stage \S+)? timed out/, '') : reason));
  assert(!reasons.some((reason) => /did not receive a response|timed out/i.test(reason)), 'liveness: CloudFormation received no response');
}

/** Between deployments no gate is evaluated, so a stack may change only to its definition in the deployed configuration. */
function checkNoUngatedChange(org: SimulatedOrganization, state: RunState): void {
  const expectedInstances = getCurrentlyExpected(state);
  for (const [key, stack] of getDeployedStacks(org)) {
    if (!isUnaffected(stack, state) || !state.stacksBeforeRun.has(key)) continue;
    const allowedDefinitions = [state.stacksBeforeRun.get(key)!.definition, expectedInstances.get(key)?.definition];
    assert(allowedDefinitions.includes(stack.definition), `gates: ${key} changed to ${stack.definition} between deployments`);
  }
}

export function checkSuccessfulDeployment(org: SimulatedOrganization, run: Run, state: RunState): void {
  const { deployedConfiguration: deployed } = state;
  const attempted = state.attemptedConfiguration!;
  const stacks = getDeployedStacks(org);
  const instances = new Map(org.instances().map((instance) => [getInstanceKey(instance), instance]));
  const expectedInstances = getAlwaysExpected(attempted, state);
  // A stage that has nothing to change skips its approval and calendar, and so must not clear an OUTDATED status.
  const maySkipUnreached = state.hasFailedStagedDeployment
    && (state.rollout.hasCalendar || state.rollout.stages.some(({ requireApproval }) => requireApproval));
  const allowsFailures = Object.values(attempted).some((settings) => settings.allowedFailures);
  for (const [key, { definition, account, stackSet }] of expectedInstances) {
    if ((allowsFailures && state.failedAccounts.has(account)) || state.blockedAccounts.has(account)) continue;
    assert.equal(stacks.get(key)?.definition, definition, `convergence: ${key} runs ${stacks.get(key)?.definition}, not ${definition}`);
    const mayBeOutdated = state.failedAccounts.size + state.blockedAccounts.size > 0 || state.externallyModifiedSets.has(stackSet)
      || maySkipUnreached;
    assert(instances.get(key)!.status === 'CURRENT' || mayBeOutdated, `convergence: ${key} is not CURRENT`);
  }

  if (state.deletesFail || state.isInitialAdoption) return;
  const keptKeys = getEverExpectedKeys(attempted, state);
  const mayRemain = (name: string) => name === state.unmanagedSetName || (!attempted[name] && state.retainableSets.has(name));
  for (const [key, { stackSet, account }] of instances) {
    assert(keptKeys.has(key) || mayRemain(stackSet) || state.deletions.mayBePending(account), `no orphans: ${key} remains`);
  }
  for (const name of org.stackSetNames()) assert(attempted[name] || mayRemain(name), `no orphans: the stack set ${name} remains`);

  // With `noChangeUpdateTouchesStacks`, the simulator records an attempt for an update that changes nothing.
  if (!state.isConverged || state.unknowns.noChangeUpdateTouchesStacks) return;
  for (const attempt of run.attempts.filter((each) => isUnaffected(each, state))) {
    const key = getInstanceKey(attempt);
    const isUnchanged = expectedInstances.has(key) && state.stacksBeforeRun.get(key)?.definition === expectedInstances.get(key)!.definition
      && deployed?.[attempt.stackSet];
    const hasOverride = deployed?.[attempt.stackSet]?.override || attempted[attempt.stackSet]?.override;
    assert(!isUnchanged || hasOverride, `minimal work: ${attempt.action} of ${key}, which had not changed`);
  }
}

export function checkFailedDeployment(org: SimulatedOrganization, run: Run, state: RunState): void {
  const reason = run.reason!;
  assert(state.mayFail, `liveness: ${run.status} without an injected cause: ${reason}`);
  assert.match(run.status, /^(ROLLBACK_COMPLETE|UPDATE_ROLLBACK_COMPLETE|CREATE_FAILED|UPDATE_FAILED|ROLLBACK_FAILED)$/, `liveness: ${reason}`);
  const lastReason = run.events.findLast((event) => event.reason)?.reason;
  assert(run.status !== 'ROLLBACK_FAILED' || state.deletesFail || state.restoresFail, `liveness: ${lastReason}`);
  if (/^\[WaveFailed\] Wave \d+( of stage \S+)? failed/.test(reason.replace(/^.*?Message returned: /, '')) && state.failedAccounts.size > 0 && state.isConverged) {
    const expectedReason = /Stack set \w+ in \d{12} \(\w+\) [a-z]+-[a-z]+-\d.*: (broken|Internal Failure)/;
    assert.match(reason, expectedReason, 'reporting: the failure message lacks the stack set, account, region or cause');
  }
  if (!run.status.endsWith('ROLLBACK_COMPLETE') || !state.isConverged || state.deletesFail) return;

  const keptKeys = getEverExpectedKeys(state.deployedConfiguration, state);
  for (const instance of org.instances().filter((each) => isUnaffected(each, state))) {
    const key = getInstanceKey(instance);
    assert(instance.detailedStatus !== 'RUNNING', `liveness: ${key} is still RUNNING`);
    assert(!instance.stackId || state.stacksBeforeRun.has(key) || keptKeys.has(key), `no orphans: ${key} was not rolled back`);
  }
  if (state.restoresFail) return;
  const stacks = getDeployedStacks(org);
  for (const [key, stack] of state.stacksBeforeRun) {
    if (!isUnaffected(stack, state) || state.currentMembership[stack.account]?.closed !== undefined) continue;
    if (state.unstatedValuesByStackId.has(stack.stackId) && stack.stackSet === state.lossyTemplateSetName) continue;
    assert.equal(stacks.get(key)?.definition, stack.definition, `rollback: ${key} runs ${stacks.get(key)?.definition}, not ${stack.definition}`);
  }
}

/** Called once the provider has had time to reconcile without faults. With `isApproved`, no deletion may still be pending. */
export function checkReconciled(org: SimulatedOrganization, state: RunState, isApproved = false): void {
  const stacks = getDeployedStacks(org);
  const expectedInstances = getCurrentlyExpected(state);
  for (const [key, { definition, account }] of expectedInstances) {
    if (state.blockedAccounts.has(account)) continue;
    assert.equal(stacks.get(key)?.definition, definition, `reconciliation: ${key} runs ${stacks.get(key)?.definition}, not ${definition}`);
  }
  for (const instance of org.instances()) {
    const key = getInstanceKey(instance);
    const mayRemain = state.currentMembership[instance.account]?.closed || (!isApproved && state.deletions.mayBePending(instance.account));
    assert(expectedInstances.has(key) || mayRemain || !state.deployedConfiguration![instance.stackSet], `reconciliation: ${key} remains`);
  }
}

export function checkNoWrites(run: Run): void {
  const writeOperations = run.calls.map(({ operation }) => operation).filter((operation) => WRITE_OPERATION.test(operation));
  assert.deepEqual(writeOperations, [], 'minimal work: a write call although nothing changed');
}
