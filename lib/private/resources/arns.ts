import { Stack } from 'aws-cdk-lib';

export function formatS3Arn(stack: Stack, bucketName: string, key?: string): string {
  return stack.formatArn({ service: 's3', region: '', account: '', resource: bucketName, resourceName: key });
}

export function formatRoleArn(stack: Stack, account: string, roleName: string | undefined): string {
  return stack.formatArn({ service: 'iam', region: '', account, resource: 'role', resourceName: roleName });
}
