import { readLzaOrganization } from '../../lib/config/lza/load';
import { readAssembly, SynthesizedStack } from '../assembly/assembly';
import { synthesizeConfigDirectory } from '../assembly/config-directory';
import { validateParameterNames } from '../assembly/parameters';
import { detectSourceKind } from '../assembly/source-kind';
import { hasOrderedStackSets } from '../assembly/stack-sets';
import { createCommandClients, readCallerEnvironment } from '../aws/session';
import { readSsmParameter } from '../aws/ssm';
import { CommandError } from '../error-codes';
import { ExitCode } from '../exit-code';
import { PlanOptions } from '../options';
import { runWithProgress } from '../output/progress';
import { printJson, printLines } from '../output/terminal';
import { listViolations } from '../plan/conditions';
import { formatMarkdown } from '../plan/format-markdown';
import { formatPreview } from '../plan/format-preview';
import { buildPlanReport } from '../plan/report';
import { previewStacks, StackPreview } from '../plan/stack-preview';
import { openStackSession } from '../plan/stack-session';

export async function runPlan(directory: string, options: PlanOptions): Promise<number> {
  const isConfigDirectory = detectSourceKind(directory, options.customizationsFile) === 'config';
  const stacks = isConfigDirectory ? await readConfigStacks(directory, options) : readAssemblyStacks(directory, options);
  validateParameterNames(options.parameter ?? {}, stacks);

  const previews: StackPreview[] = [];
  for (const stack of stacks) {
    // The lookup role of a configuration directory's stack is only the CDK's default, which its app may not use.
    const { clients, environment, warnings } = await openStackSession(stack, isConfigDirectory ? { ...options, lookupRole: false } : options);
    if ((stack.account ?? environment.account) === environment.account) {
      const [preview, ...otherPreviews] = await runWithProgress(clients, stack.name, () =>
        previewStacks(clients, stack, environment, options.parameter));
      if (preview) previews.push({ ...preview, warnings: [...warnings, ...stack.warnings, ...preview.warnings] }, ...otherPreviews);
    } else if (hasOrderedStackSets(stack)) {
      throw new CommandError('AccountMismatch', `Stack ${stack.name} deploys to account ${stack.account}, `
        + `but the credentials are for ${environment.account}. ${[...warnings, 'Give --profile, --role-arn or another --stack.'].join(' ')}`);
    }
  }
  if (previews.length === 0) {
    throw new CommandError('NoStackSets', `${directory} contains no stack with OrderedStackSets or LzaStackSets, so there is nothing to plan.`);
  }

  if (options.json || options.format === 'json') printJson(buildPlanReport(previews), { oneLine: true });
  else if (options.format === 'markdown') process.stdout.write(formatMarkdown(previews, options.all ?? false));
  else printLines(previews.flatMap((preview, index) => [...index > 0 ? [''] : [], ...formatPreview(preview, options.all ?? false)]));
  if (previews.some(({ errors }) => errors.length > 0)) return ExitCode.FAILED;
  const violations = listViolations(previews, options);
  printLines(violations, process.stderr);
  return violations.length > 0 ? ExitCode.FORBIDDEN_CHANGE : ExitCode.OK;
}

function readAssemblyStacks(directory: string, { stack, adopt, constructId }: PlanOptions): SynthesizedStack[] {
  if (adopt || constructId) {
    throw new CommandError('ConflictingOptions',
      `--adopt and --construct-id are for a configuration directory, and ${directory} is a cloud assembly. Set them in the app.`);
  }
  return readAssembly(directory, stack);
}

async function readConfigStacks(directory: string, options: PlanOptions): Promise<SynthesizedStack[]> {
  const { stack: stackName, constructId, customizationsFile, adopt } = options;
  if (!stackName) {
    throw new CommandError('InvalidArgument', `${directory} does not say which CloudFormation stack deploys it. Name that stack with --stack.`);
  }
  const clients = createCommandClients({ ...options, region: options.region ?? readLzaOrganization(directory).homeRegion });
  const { account, region } = await readCallerEnvironment(clients);
  const readParameter = async (name: string): Promise<string> => {
    const value = await readSsmParameter(clients, name);
    if (value !== undefined) return value;
    throw new CommandError('MissingSsmValue', `${directory} needs the SSM parameter ${name}, which does not exist in ${account} ${region}. Create it.`);
  };
  return synthesizeConfigDirectory(directory, { stackName, constructId, customizationsFile, adopt, readParameter, account, region });
}
