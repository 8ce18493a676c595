import { ProviderContext } from '../controller/job-context';
import { ProviderEvent } from '../model/events';

/** The provider as the Lambda function sees it. */
export interface RuntimeContext extends ProviderContext {
  readonly logGroupName: string;
  readonly emit: (event: ProviderEvent) => void;
  /** Resolves when the sinks have handled every emitted event. Absent if all sinks are synchronous. */
  readonly flushEvents?: () => Promise<void>;
}
