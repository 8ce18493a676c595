import type { JobContext } from '../../lambda/controller/job-context';
import type { JobInput } from '../../lambda/model/records/job';
import { PHYSICAL_ID, type ResourceRequest } from '../../lambda/model/request';
import type { StackPhase } from '../../lambda/model/stack';
import { NO_OP_WORKFLOW, selectWorkflow } from '../../lambda/runtime/routing';
import { RESOURCE_TYPES } from '../../lib/contract/resource-properties';
import { PROPERTIES_BY_RESOURCE } from './fixtures';

/** Replaces each workflow factory in `path` with one that returns the real workflow, together with the factory's name and arguments. */
function mockWorkflowFactories(path: string): object {
  return Object.fromEntries(Object.entries<(...args: unknown[]) => object | undefined>(jest.requireActual(path)).map(([name, createWorkflow]) => [
    name,
    (...args: unknown[]) => {
      const workflow = createWorkflow(...args);
      return workflow && { ...workflow, name, args };
    },
  ]));
}
jest.mock('../../lambda/workflows/assets', () => mockWorkflowFactories('../../lambda/workflows/assets'));
jest.mock('../../lambda/workflows/deploy', () => mockWorkflowFactories('../../lambda/workflows/deploy'));
jest.mock('../../lambda/workflows/destroy', () => mockWorkflowFactories('../../lambda/workflows/destroy'));
jest.mock('../../lambda/workflows/encryption', () => mockWorkflowFactories('../../lambda/workflows/encryption'));
jest.mock('../../lambda/workflows/outputs', () => mockWorkflowFactories('../../lambda/workflows/outputs'));
jest.mock('../../lambda/workflows/plan', () => mockWorkflowFactories('../../lambda/workflows/plan'));
jest.mock('../../lambda/workflows/prune', () => mockWorkflowFactories('../../lambda/workflows/prune'));
jest.mock('../../lambda/workflows/reconcile', () => mockWorkflowFactories('../../lambda/workflows/reconcile'));
jest.mock('../../lambda/workflows/rollback', () => mockWorkflowFactories('../../lambda/workflows/rollback'));

type Resource = keyof typeof PROPERTIES_BY_RESOURCE;
type RequestType = ResourceRequest['RequestType'];

const PHASES: StackPhase[] = ['deploying', 'cleanup', 'rollback', 'rollbackCleanup', 'createRollback', 'deleting', 'stable', 'failed'];
const RESOURCES: Resource[] = ['cleanup', 'plan', 'wave', 'assets', 'output'];

function createInput(RequestType: RequestType, resource: Resource, PhysicalResourceId = PHYSICAL_ID): JobInput {
  const request = { RequestType, ResourceType: RESOURCE_TYPES[resource], ResourceProperties: PROPERTIES_BY_RESOURCE[resource], PhysicalResourceId };
  return { kind: 'request', request: request as ResourceRequest };
}

/** Returns the name of the selected workflow's factory, `none`, or the error code with which the request fails. */
async function getWorkflowName(input: JobInput, phase: StackPhase): Promise<string> {
  const workflow = selectWorkflow(input, phase);
  if (workflow === NO_OP_WORKFLOW) return 'none';
  return 'name' in workflow ? workflow.name as string : (await workflow.run({} as JobContext)).failure!.match(/\w+/)![0];
}

const DEPLOY = ['beginDeployment', 'deployPlan', 'deployWave', 'publishAssets', 'readOutput'];
const DESTROY = ['destroyStackSets', 'destroyStackSets', 'destroyStackSets', 'deleteUnusedBuckets', 'none'];

/** The workflow of each of `RESOURCES`. In other phases a Delete does nothing, and a Create or an Update fails. */
const ROUTES: Record<RequestType, Partial<Record<StackPhase, string[]>>> = {
  Create: { deploying: DEPLOY },
  Update: { deploying: DEPLOY, rollback: ['none', 'rollBackPlan', 'rollBackWave', 'none', 'readOutput'] },
  Delete: {
    cleanup: ['pruneAfterUpdate', 'deactivatePlan', 'none', 'deleteUnusedBuckets', 'none'],
    rollbackCleanup: ['completeRollback', 'deactivatePlan', 'none', 'deleteUnusedBuckets', 'none'],
    createRollback: DESTROY,
    deleting: DESTROY,
  },
};

describe.each(['Create', 'Update', 'Delete'] as const)('a %s request', (requestType) => {
  test.each(PHASES)('is routed in the phase %s', async (phase) => {
    const expected = ROUTES[requestType][phase] ?? RESOURCES.map(() => (requestType === 'Delete' ? 'none' : 'DeploymentEnded'));
    expect(await Promise.all(RESOURCES.map((resource) => getWorkflowName(createInput(requestType, resource), phase)))).toEqual(expected);
  });
});

test('the Delete that follows a failed Create does not deactivate the plan of a construct that is still in the stack', async () => {
  expect(await getWorkflowName(createInput('Delete', 'plan', `${PHYSICAL_ID}-failed`), 'cleanup')).toBe('none');
});

test.each([
  ['wave', 'deleting', { minRunOrder: 1, isLastResource: false, isCreateRollback: false }],
  ['cleanup', 'createRollback', { minRunOrder: 0, isLastResource: true, isCreateRollback: true }],
] as const)('deleting the %s resource in the phase %s destroys with %j', (resource, phase, expected) => {
  expect(selectWorkflow(createInput('Delete', resource), phase)).toMatchObject({ category: 'destroy', args: [{ planId: 'Plan' }, expected] });
});

test('a rollback takes the failed revision from the physical id of the cleanup resource', () => {
  expect(selectWorkflow(createInput('Delete', 'cleanup', 'revision-abc'), 'rollbackCleanup')).toMatchObject({ args: [{ planId: 'Plan' }, 'abc'] });
});

test.each<[JobInput, string]>([
  [{ kind: 'reconcile', trigger: 'schedule' }, 'reconcileStack'],
  [{ kind: 'pruneAfterCreate', planId: 'Plan', revision: '1' }, 'pruneAfterCreate'],
  [{ kind: 'encryptRecords' }, 'encryptRecords'],
])('the job %j is routed to %s in every phase', async (input, expected) => {
  expect(await Promise.all(PHASES.map((phase) => getWorkflowName(input, phase)))).toEqual(PHASES.map(() => expected));
});
