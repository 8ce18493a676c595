import type { CloudContext } from '../context';
import { type Service, ServiceError } from '../service';

const MAX_SUBJECT_LENGTH = 99;

/** Records each event. It does not deliver events to rules. */
export function createEventBusService({ clock, eventLog }: CloudContext): Service {
  return {
    PutEvents({ Entries }) {
      for (const { DetailType, Detail } of Entries) eventLog.notifications.push({ type: DetailType, time: clock.now, detail: Detail });
      return { FailedEntryCount: 0 };
    },
  };
}

/** Validates each message, which the log of calls records. Every topic is assumed to exist. */
export const SNS_SERVICE: Service = {
  Publish({ Subject = '', Message, MessageStructure }) {
    if (Subject.length > MAX_SUBJECT_LENGTH || /\p{Cc}/u.test(Subject)) throw new ServiceError('InvalidParameter', 'Invalid parameter: Subject');
    if (MessageStructure === 'json' && typeof JSON.parse(Message).default !== 'string') {
      throw new ServiceError('InvalidParameter', 'Invalid parameter: Message Structure - No default entry in JSON message body');
    }
    return {};
  },
};
