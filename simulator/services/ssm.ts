import type { InstanceLocation } from '../instance-location';
import type { SsmParameter } from '../organization/environments';
import { type Service, ServiceError } from '../service';
import type { SimulationState } from '../simulation-state';

/** The bootstrap version parameter exists in every account and region, for every qualifier. */
const BOOTSTRAP_VERSION = /^\/cdk-bootstrap\/[^/]+\/version$/;

export function readParameter(simulation: SimulationState, name: string, location: InstanceLocation): SsmParameter | undefined {
  return BOOTSTRAP_VERSION.test(name) ? { value: '99', secure: false } : simulation.getParameter(name, location);
}

export function createSsmService(simulation: SimulationState): Service {
  return {
    GetParameter(input, caller) {
      const path = input.Name.replace(/^arn:.*:parameter/, '');
      const parameter = readParameter(simulation, path, caller) ?? readParameter(simulation, path.replace(/^\//, ''), caller);
      if (!parameter) throw new ServiceError('ParameterNotFound', `Parameter ${input.Name} not found.`);
      const Value = parameter.secure && !input.WithDecryption ? '(ciphertext)' : parameter.value;
      return { Parameter: { Name: input.Name, Type: parameter.secure ? 'SecureString' : 'String', Value } };
    },
  };
}
