import type { CloudContext } from '../../context';
import { StackFailure } from '../../template';
import { parseMessage, type PresignedUrls } from '../presigned-urls';
import { raceWithCancellation, type ResourceTypes } from '../resource-type';

const HANDLE_SECONDS = 43_199;
const EARLY_EXPIRY_SECONDS = 6 * 3600;
const MAX_TIMEOUT_SECONDS = 43_200;
const SIGNAL_DELAY_SECONDS = 5;

/** A handle stores all its signals, so a wait condition also counts signals sent before it was created or for a previous condition. */
interface Handle {
  readonly signals: Buffer[];
  onSignal?: () => void;
}

export function createWaitConditionTypes({ clock, unknowns }: CloudContext, urls: PresignedUrls): ResourceTypes {
  const handles = new Map<string, Handle>();

  async function waitForSignals(handle: Handle, count: number, timeoutSeconds: number): Promise<Record<string, unknown>> {
    const timedOut = clock.sleep(timeoutSeconds).then(() => true);
    const data = new Map<string, unknown>();
    for (let signalIndex = 0; data.size < count; signalIndex++) {
      if (signalIndex === handle.signals.length && await Promise.race([timedOut, new Promise<void>((resolve) => { handle.onSignal = resolve; })])) {
        throw new StackFailure(`WaitCondition timed out. Received ${data.size} conditions when expecting ${count}`);
      }
      await clock.sleep(SIGNAL_DELAY_SECONDS);
      const { Status, Reason, UniqueId, Data } = parseMessage(handle.signals[signalIndex]);
      if (Status === 'FAILURE') throw new StackFailure(`WaitCondition received failed message: '${Reason}' for uniqueId: ${UniqueId}`);
      if (Status === 'SUCCESS' && UniqueId) data.set(UniqueId, Data);
    }
    return Object.fromEntries(data);
  }

  return {
    'AWS::CloudFormation::WaitConditionHandle': {
      put({ stack }) {
        const handle: Handle = { signals: [] };
        const receive = (signal: Buffer): void => {
          handle.signals.push(signal);
          handle.onSignal?.();
        };
        const credentialSeconds = unknowns.waitHandlesExpireEarly ? EARLY_EXPIRY_SECONDS : undefined;
        const url = urls.createUrl({ operation: 'Signal', location: stack, lifetimeSeconds: HANDLE_SECONDS, credentialSeconds, receive });
        handles.set(url, handle);
        return { physicalId: url };
      },
    },
    'AWS::CloudFormation::WaitCondition': {
      async put(change) {
        const { stack, logicalId, properties: { Handle, Count = 1, Timeout }, previous } = change;
        if (previous && stack.status === 'UPDATE_ROLLBACK_IN_PROGRESS') return { physicalId: previous.physicalId! };
        if (previous) throw new StackFailure('Update to resource type AWS::CloudFormation::WaitCondition is not supported.');
        const physicalId = stack.generatePhysicalName(logicalId);
        // A wait condition without a handle waits for SignalResource, which is not modelled.
        if (!Handle) return { physicalId };
        const handle = handles.get(Handle);
        if (!handle) throw new StackFailure('The Handle of a WaitCondition must be a WaitConditionHandle');
        if (!(Timeout >= 1 && Timeout <= MAX_TIMEOUT_SECONDS)) throw new StackFailure(`Timeout must be from 1 to ${MAX_TIMEOUT_SECONDS} seconds`);
        if (stack.deploymentMode === 'EXPRESS' && unknowns.expressSkipsWaitConditions) return { physicalId };
        const data = await raceWithCancellation(change, waitForSignals(handle, Number(Count), Number(Timeout)));
        return { physicalId, attributes: { Data: JSON.stringify(data) } };
      },
    },
  };
}
