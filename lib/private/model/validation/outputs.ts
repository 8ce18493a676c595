import { formatSuggestion } from '../../../contract/suggestion';
import { SynthError } from '../../../contract/synth-error-codes';
import { BoundStackSet } from '../bound-stack-set';
import { formatOutput, OutputDeclaration } from '../declarations';
import { isFullyResolved } from '../tokens';

export function* validateOutput(output: OutputDeclaration, stackSets: BoundStackSet[], requiresBarrier: boolean): Iterable<SynthError> {
  const { stackSet, outputName, region } = output;
  const subject = `The ${formatOutput(output)}`;
  const outputNames = stackSets.find(({ construct }) => construct === stackSet.construct)?.boundTemplate?.summary?.outputs;
  if (outputNames && !outputNames.includes(outputName)) {
    const remediation = formatSuggestion(outputName, outputNames) || ' Add it under Outputs.';
    yield new SynthError('UnknownTemplateOutput', `${subject} is not in the template.${remediation}`);
  }
  if (requiresBarrier && !stackSet.barrier) {
    yield new SynthError('NotABarrier', `${subject} is read by other accounts, in a staged or per-account rollout. `
      + `Set barrier: true on "${stackSet.name}", so that all its instances finish first.`);
  }
  if (!output.roleName) {
    yield new SynthError('MissingOutputRole', `${subject} needs a role that can read it. Specify roleName, or outputRoleName on the construct.`);
  }
  if (!region) {
    yield new SynthError('InvalidOutputRegion', `${subject} may exist in several regions. Specify region.`);
  } else if (isFullyResolved([region]) && isFullyResolved(stackSet.regions) && !stackSet.regions.includes(region)) {
    yield new SynthError('InvalidOutputRegion',
      `${subject} is read in ${region}, where the stack set does not deploy. Specify one of ${stackSet.regions.join(', ')}.`);
  }
}
