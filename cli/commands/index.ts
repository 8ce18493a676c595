// Each command is imported when it runs, so that it does not load the other commands' dependencies.
import { convertAwsErrors } from '../aws/errors';
import { ApproveOptions, AwsOptions, DestroyOptions, ImportOptions, PlanOptions, RehearseOptions, StatusOptions } from '../options';

export async function runPlan(directory: string, options: PlanOptions): Promise<number> {
  return convertAwsErrors((await import('./plan.js')).runPlan(directory, options));
}

export async function runStatus(stack: string, options: StatusOptions): Promise<number> {
  return convertAwsErrors((await import('./status.js')).runStatus(stack, options));
}

export async function runRehearse(steps: string[], options: RehearseOptions): Promise<number> {
  return (await import('./rehearse.js')).runRehearse(steps, options);
}

export async function runExportOrganization(options: AwsOptions): Promise<number> {
  return convertAwsErrors((await import('./export-organization.js')).runExportOrganization(options));
}

export async function runImport(names: string[], options: ImportOptions): Promise<number> {
  return convertAwsErrors((await import('./import.js')).runImport(names, options));
}

export async function runReconcile(stack: string, options: AwsOptions): Promise<number> {
  return convertAwsErrors((await import('./reconcile.js')).runReconcile(stack, options));
}

export async function runDrift(stack: string, options: AwsOptions): Promise<number> {
  return convertAwsErrors((await import('./drift.js')).runDrift(stack, options));
}

export async function runApprove(stack: string, options: ApproveOptions): Promise<number> {
  return convertAwsErrors((await import('./approve.js')).runApprove(stack, options));
}

export async function runUnprotect(stack: string, stackSets: string[], options: AwsOptions): Promise<number> {
  return convertAwsErrors((await import('./unprotect.js')).runUnprotect(stack, stackSets, options));
}

export async function runDestroy(stack: string, options: DestroyOptions): Promise<number> {
  return convertAwsErrors((await import('./destroy.js')).runDestroy(stack, options));
}
