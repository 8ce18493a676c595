import { includeDependencies, SynthesizedStack } from '../assembly/assembly';
import { hasStackSets, usesDelegatedAdmin } from '../assembly/stack-sets';
import { CommandError } from '../error-codes';
import { RehearseOptions } from '../options';
import { GENERATED_DELEGATED_ADMIN_ID, generateOrganization, listGenerationAssumptions } from './generated-organization';
import { OrganizationFile } from './organization-file';
import { RehearsedStack } from './rehearsed-stack';
import { readSources, Sources } from './sources';

const DESTROY_STEP = 'destroy';

export interface ScenarioStep {
  /** The command-line argument: a directory, or `destroy`. */
  readonly source: string;
  /** The stacks to deploy, in order. Undefined for `destroy`. */
  readonly stacks?: RehearsedStack[];
}

export interface Scenario {
  readonly steps: ScenarioStep[];
  readonly organization: OrganizationFile;
  /** Describes where `organization` comes from, for the output. */
  readonly organizationOrigin: string;
  /** The ids in a generated `organization` that the app does not name. */
  readonly generatedAccountIds: Set<string>;
  readonly delegatedAdministrators: string[];
  /** Describes each assumption about `organization`, for the output. */
  readonly assumptions: string[];
  /** The warnings from the synthesis of all steps. */
  readonly warnings: string[];
}

/** Reads and validates all of `stepArguments`, so that invalid input is reported before the first step runs. */
export async function readScenario(stepArguments: string[], options: RehearseOptions): Promise<Scenario> {
  if (stepArguments[0] === DESTROY_STEP) {
    throw new CommandError('InvalidArgument',
      'The first step is "destroy", but there is nothing to destroy yet. Specify a cloud assembly or a configuration directory first.');
  }
  const sources = await readSources([...new Set(stepArguments)].filter((argument) => argument !== DESTROY_STEP), options);
  const steps = buildSteps(stepArguments, sources, options);

  const stacks = steps.flatMap((step) => step.stacks ?? []);
  const organization = sources.organization ?? generateOrganization(stacks, sources.managementAccountId, options.accounts);
  const organizationOrigin = options.organization ?? (sources.organization ? 'accounts-config.yaml' : 'generated from the targets');
  const externalStack = stacks.find((stack) => !organization.accounts.some(({ id }) => id === stack.account));
  if (externalStack) {
    throw new CommandError('AccountNotInOrganization',
      `Stack ${externalStack.name} deploys to account ${externalStack.account}, which ${organizationOrigin} does not list. Add the account there.`);
  }

  const delegatedStacks = stacks.filter((stack) => stack.account !== sources.managementAccountId && usesDelegatedAdmin(stack.synthesized));
  const delegatedAdministrators = [...new Set(delegatedStacks.map((stack) => stack.account))];
  const assumptions = [
    ...sources.organization ? [] : listGenerationAssumptions(stacks),
    ...delegatedAdministrators.map((accountId) => `Account ${accountId} is a delegated administrator`),
  ];
  const namedAccounts = new Set(stacks.flatMap((stack) => [stack.synthesized.account, ...stack.accountSelectors]));
  const generatedAccountIds = new Set(sources.organization ? [] : organization.accounts.map(({ id }) => id)).difference(namedAccounts);
  const warnings = [...new Set(stacks.flatMap((stack) => stack.synthesized.warnings))];
  return { steps, organization, organizationOrigin, generatedAccountIds, delegatedAdministrators, assumptions, warnings };
}

function buildSteps(stepArguments: string[], sources: Sources, options: RehearseOptions): ScenarioStep[] {
  const { stacksByDirectory, organization, managementAccountId, defaultRegion } = sources;
  const delegatedAdminId = organization
    ? organization.accounts.slice(1).find((account) => !account.closed)?.id ?? managementAccountId
    : GENERATED_DELEGATED_ADMIN_ID;
  // A stack must have the same account in every step, including steps in which it has no delegated stack set.
  const delegatedStackNames = new Set([...stacksByDirectory.values()].flat().filter(usesDelegatedAdmin).map(({ name }) => name));
  const resolveEnvironment = (stack: SynthesizedStack): RehearsedStack => {
    const account = stack.account ?? (delegatedStackNames.has(stack.name) ? delegatedAdminId : managementAccountId);
    return new RehearsedStack(stack, account, stack.region ?? defaultRegion, options);
  };
  const deployedStackNames = new Set<string>();
  return stepArguments.map((source): ScenarioStep => {
    if (source === DESTROY_STEP) return { source };
    // A stack from an earlier step is deployed even if it has no stack sets now, because that deployment deletes them.
    const selectedStacks = stacksByDirectory.get(source)!.filter((stack) => hasStackSets(stack) || deployedStackNames.has(stack.name));
    if (selectedStacks.length === 0) throw new CommandError('NoStackSets', `${source} contains no stack sets, so there is nothing to rehearse.`);
    selectedStacks.forEach(({ name }) => deployedStackNames.add(name));
    return { source, stacks: includeDependencies(selectedStacks).map(resolveEnvironment) };
  });
}
