import { NotificationType, NotifierInput } from '../../lib/contract/notifications';
import { Notification } from '../model/notification';
import { getStackName, parseArn } from '../model/stack';

/** Keeps the input far below the 256 KB that Step Functions accepts. */
const MAX_LISTED_ACCOUNTS = 1000;
/** SNS accepts a subject of under 100 characters. */
const MAX_SUBJECT_LENGTH = 99;

/** The notifications that need a person. The others do not go to topics. */
const TITLES: Partial<Record<NotificationType, string>> = {
  DEPLOYMENT_FAILED: 'Deployment failed',
  APPROVAL_REQUIRED: 'Approval required',
  DELETION_PENDING: 'Deletion pending',
  REMOVAL_FAILED: 'Removal failed',
  RECONCILIATION_FAILED: 'Reconciliation failed',
  DRIFT_DETECTED: 'Drift detected',
};

export function buildNotifierInput(notification: Notification, stackId: string): NotifierInput {
  const { type, construct, stage, wave, stackSets = [], accounts = [], reason, remediation } = notification;
  const stack = getStackName(stackId);
  const detail = {
    type,
    stack,
    stackId,
    construct,
    stage,
    wave,
    stackSets,
    accounts: accounts.slice(0, MAX_LISTED_ACCOUNTS),
    accountCount: accounts.length,
    reason,
    remediation,
  };
  const title = TITLES[type];
  return { type, detail, topic: title ? buildTopicMessage(`${title}: ${stack}`, notification, stackId) : undefined };
}

/** Email gets plain text. Every other protocol gets the custom notification format of Amazon Q Developer, which drops any other. */
function buildTopicMessage(title: string, { reason, remediation = '' }: Notification, stackId: string): NotifierInput['topic'] {
  const { accountId, region } = parseArn(stackId);
  const location = `Stack ${getStackName(stackId)}, account ${accountId}, region ${region}`;
  const email = `${title}\n\n${reason}\n\nWhat to do: ${remediation}\n\n${location}\n`;
  const description = [location, formatCodeBlock(reason), '*What to do*', formatCodeBlock(remediation)].join('\n');
  const chat = { version: '1.0', source: 'custom', content: { textType: 'client-markdown', title, description } };
  return { subject: title.slice(0, MAX_SUBJECT_LENGTH), message: JSON.stringify({ default: JSON.stringify(chat), email }) };
}

/** A reason can quote any text from an account. Without backticks it cannot end the block, and without `<` it cannot mention anyone. */
function formatCodeBlock(text: string): string {
  return `\`\`\`\n${text.replaceAll('`', "'").replaceAll('<', '‹').replaceAll('>', '›')}\n\`\`\``;
}
