// Selects the stack sets to import. It makes few calls, so that an error is reported before the instances are read.

import { Clients, hasErrorName, isAccessDeniedError, listStackSetIds, Organization, readOrganization, StackSetReader } from '../../lambda/api';
import { summarizeTemplate, TemplateSummary } from '../../lib/config/yaml/template-summary';
import { formatSuggestion } from '../../lib/contract/suggestion';
import { AwsEnvironment } from '../aws/session';
import { CommandError } from '../error-codes';
import { findOwningService, findOwningStack, readLocalStacks } from './owners';
import { DescribedStackSet, SkippedStackSet } from './types';

type CallAs = DescribedStackSet['callAs'];

export interface Discovery {
  readonly environment: AwsEnvironment;
  readonly organization: Organization;
  readonly stackSets: DescribedStackSet[];
  readonly skipped: SkippedStackSet[];
}

/** Describes the stack sets `requestedNames`, or all if it is empty, and separates those that have an owner. */
export async function discoverStackSets(clients: Clients, environment: AwsEnvironment, requestedNames: string[]): Promise<Discovery> {
  const callAsByName = await listStackSets(clients);
  const unknownName = requestedNames.find((name) => !callAsByName.has(name));
  if (unknownName !== undefined) {
    const remediation = formatSuggestion(unknownName, [...callAsByName.keys()]) || ' Check the name, --region and --profile.';
    throw new CommandError('UnknownStackSet',
      `Account ${environment.account} has no stack set ${unknownName} in ${environment.region}.${remediation}`);
  }

  const localStacks = await readLocalStacks(clients.cloudFormation, environment);
  const stackSets: DescribedStackSet[] = [];
  const skipped: SkippedStackSet[] = [];
  for (const name of [...new Set(requestedNames.length > 0 ? requestedNames : callAsByName.keys())].sort()) {
    const service = findOwningService(name);
    const stackSet = service ? undefined : await describeStackSet(clients, name, callAsByName.get(name)!);
    const stackName = stackSet && findOwningStack(stackSet, localStacks);
    if (service) skipped.push({ name, reason: `It is managed by ${service}.` });
    else if (stackName) skipped.push({ name, reason: `It is managed by the stack ${stackName}.` });
    else if (stackSet) stackSets.push(stackSet);
    else skipped.push({ name, reason: 'It was deleted during the import.' });
  }
  return { environment, organization: await readTargetOrganization(clients, stackSets), stackSets, skipped };
}

/** A delegated administrator sees the service-managed stack sets only with `CallAs: DELEGATED_ADMIN`, which AWS rejects for other accounts. */
async function listStackSets({ cloudFormation }: Clients): Promise<Map<string, CallAs>> {
  const listNames = async (callAs: CallAs): Promise<[string, CallAs][]> => (
    Array.from((await listStackSetIds(cloudFormation, callAs)).keys(), (name) => [name, callAs])
  );
  const ownEntries = await listNames('SELF');
  const delegatedEntries = await listNames('DELEGATED_ADMIN').catch((error) => {
    if (hasErrorName(error, 'ValidationError')) return [];
    throw error;
  });
  return new Map([...delegatedEntries, ...ownEntries]);
}

async function describeStackSet({ cloudFormation }: Clients, name: string, callAs: CallAs): Promise<DescribedStackSet | undefined> {
  const live = await new StackSetReader(cloudFormation, { name, callAs }).describeStackSet();
  return live && { name, callAs, live, summary: summarizeIfValid(live.templateBody) };
}

function summarizeIfValid(templateBody: string): TemplateSummary | undefined {
  try {
    return summarizeTemplate(templateBody);
  } catch {
    return undefined;
  }
}

/** Self-managed stack sets need no organization. If it cannot be read, the result is empty, and their targets become account ids. */
async function readTargetOrganization({ organizations }: Clients, stackSets: DescribedStackSet[]): Promise<Organization> {
  try {
    return await readOrganization(organizations, { includeOuTree: true });
  } catch (error) {
    const isUnavailable = isAccessDeniedError(error) || hasErrorName(error, 'AWSOrganizationsNotInUseException');
    if (!isUnavailable || stackSets.some(({ live }) => live.permissionModel === 'SERVICE_MANAGED')) throw error;
    return { accounts: [], organizationalUnits: [] };
  }
}
