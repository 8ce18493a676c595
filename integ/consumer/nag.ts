// Prints the findings of cdk-nag 2, the major version that supports older releases of aws-cdk-lib.
import { App, Aspects, assertions } from 'aws-cdk-lib';
import { AwsSolutionsChecks } from 'cdk-nag';
import { createAllFeaturesStack } from './all-features';

const stack = createAllFeaturesStack(new App(), 'source');
Aspects.of(stack).add(new AwsSolutionsChecks());
const annotations = assertions.Annotations.fromStack(stack);
const anyRule = assertions.Match.stringLikeRegexp('AwsSolutions');
console.log(JSON.stringify([...annotations.findError('*', anyRule), ...annotations.findWarning('*', anyRule)].map(({ id, entry }) => [id, entry.data])));
