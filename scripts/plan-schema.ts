import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildJsonSchema } from '../cli/plan/report-schema';

writeFileSync(join(__dirname, '..', 'docs', 'plan.schema.json'), `${JSON.stringify(buildJsonSchema(), undefined, 2)}\n`);
