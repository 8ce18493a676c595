export interface OutputOptions {
  readonly json?: boolean;
}

export interface AwsOptions extends OutputOptions {
  readonly profile?: string;
  readonly region?: string;
  readonly endpointUrl?: string;
  readonly roleArn?: string;
}

/** Selects stacks from a cloud assembly, or configures the stack that is synthesized for an LZA configuration directory. */
export interface SourceOptions {
  readonly stack?: string;
  readonly customizationsFile?: string;
  readonly adopt?: boolean;
  readonly parameter?: Record<string, string>;
}

export interface PlanOptions extends AwsOptions, SourceOptions {
  readonly constructId?: string;
  readonly all?: boolean;
  readonly format?: 'text' | 'markdown' | 'json';
  /** False with `--no-lookup-role`. */
  readonly lookupRole?: boolean;
  readonly failOnDelete?: boolean;
  readonly failOnResourceDelete?: boolean;
  readonly expectNoChanges?: boolean;
}

export interface ExportOptions extends AwsOptions {
  readonly output?: string;
}

export interface ApproveOptions extends AwsOptions {
  readonly stage?: string;
  readonly deletions?: boolean;
}

export interface ImportOptions extends AwsOptions {
  readonly all?: boolean;
  readonly outputDirectory: string;
}

export interface StatusOptions extends AwsOptions {
  readonly watch?: boolean;
}

export interface DestroyOptions extends AwsOptions {
  readonly yes?: boolean;
  readonly retain?: string[];
  readonly unprotect?: string[];
}

export interface FailureOptions {
  readonly fail?: string[];
  readonly failIn?: string;
  readonly failAt?: number;
  /** The name of a stage. */
  readonly fireAlarm?: string;
}

export interface RehearseOptions extends OutputOptions, SourceOptions, FailureOptions {
  readonly organization?: string;
  readonly accounts?: number;
  readonly region?: string;
  readonly ssm?: Record<string, string>;
  readonly seed?: number;
  readonly html?: string;
}
