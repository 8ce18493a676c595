// The entry point of `cdk-ordered-stacksets/testing`. Everything exported here is public API.
export type { AssemblyStack } from './assembly';
export type { DeployOptions } from './cloudformation/parent-stacks';
export type { EndpointOptions } from './endpoint';
export type { FaultRates, Faults } from './faults';
export type { Call, CallSource, Execution, LogLine, StackEvent } from './event-log';
export type { SimulatedOrganizationOptions } from './options';
export type { AlarmState } from './organization/alarms';
export type { InstanceStack } from './organization/instance-stacks';
export type { AccountOptions } from './organization/options';
export type { InstanceLocation } from './instance-location';
export type { Attempt } from './random';
export type { Run } from './run';
export type { CalendarState } from './services/change-calendars';
export { type ApprovalOptions, SimulatedOrganization, type StartedDeployment } from './simulated-organization';
export type { FinishedAttempt } from './stacksets/model';
export { ASSUMED_VALUE, type AssumptionKind } from './template/assumed-value';
export { DEFAULT_UNKNOWNS, type Unknowns } from './unknowns';
export type { InstanceSummary } from './simulation-state';
