import type { Listeners } from './event-log';
import type { Faults } from './faults';
import type { SimulationOptions } from './organization/options';

export interface SimulatedOrganizationOptions extends Omit<SimulationOptions, 'readTemplateUrl' | 'checkResource'>, Listeners {
  readonly faults?: Faults;
}
