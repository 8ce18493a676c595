import { JobContext, Workflow } from '../controller/job-context';
import { listParameterErrors } from '../controller/template-check';
import { describeError, formatProviderError } from '../model/errors';
import { awaitAllOrThrow } from '../model/promises';
import { JobResult } from '../model/records/job';
import { ResourceRequest } from '../model/request';
import { parseTemplateCheckProperties } from '../model/request-schema';
import { joinWithinLimit } from '../reporting/text-limits';

/** Checks the parameters of the templates that synth could not read, before the first wave. */
export function checkTemplates(request: ResourceRequest): Workflow {
  const { stackSets } = parseTemplateCheckProperties(request.ResourceProperties);

  async function run(job: JobContext): Promise<JobResult> {
    const errors = (await awaitAllOrThrow(stackSets.map((stackSet) => job.limitPlanning(async () => {
      try {
        return (await listParameterErrors(job, stackSet)).map((message) => `Stack set ${stackSet.name}: ${message}`);
      } catch (error) {
        if (!job.isTerminalError(error)) throw error;
        // Another resource may create the object before the wave of this stack set, which repeats the checks.
        job.emit({ type: 'notice', message: `The template of stack set ${stackSet.name} is checked in its wave. ${describeError(error)}` });
        return [];
      }
    })))).flat();
    errors.forEach((message) => job.emit({ type: 'refused', message }));
    if (errors.length === 0) return {};
    return { failure: joinWithinLimit([formatProviderError('DeploymentRejected', 'Refused before any change:'), ...errors]) };
  }
  return { run };
}
