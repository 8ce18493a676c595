import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { AssemblyStack } from '../../simulator';
import { isNestedTemplatePath } from '../assembly/assembly';
import { createTemporaryDirectory } from '../assembly/temporary-directory';
import { RehearsedStack } from './rehearsed-stack';

/** Writes a cloud assembly that contains only `stack`, with an explicit `env` and with `transformTemplate` applied to each template's JSON. */
export function stageAssembly(stack: RehearsedStack, transformTemplate: (json: string) => string): AssemblyStack {
  const { name, account, region, synthesized } = stack;
  const directory = createTemporaryDirectory();
  const assetArtifacts = Object.fromEntries(synthesized.assetManifestPaths.map((path, index) => {
    const manifest = JSON.parse(readFileSync(path, 'utf8'));
    for (const { source } of Object.values<any>(manifest.files ?? {}).filter((file) => file.source.path)) {
      const sourcePath = resolve(dirname(path), source.path);
      source.path = isNestedTemplatePath(sourcePath) ? join(directory, basename(sourcePath)) : sourcePath;
      if (source.path !== sourcePath) writeFileSync(source.path, transformTemplate(readFileSync(sourcePath, 'utf8')));
    }
    writeFileSync(join(directory, `${index}.assets.json`), JSON.stringify(manifest));
    return [`${index}.assets`, { type: 'cdk:asset-manifest', properties: { file: `${index}.assets.json` } }];
  }));
  const stackArtifact = {
    type: 'aws:cloudformation:stack',
    environment: `aws://${account}/${region}`,
    properties: { templateFile: 'template.json' },
    dependencies: Object.keys(assetArtifacts),
  };
  writeFileSync(join(directory, 'template.json'), transformTemplate(JSON.stringify(synthesized.template)));
  writeFileSync(join(directory, 'manifest.json'), JSON.stringify({ version: '36.0.0', artifacts: { ...assetArtifacts, [name]: stackArtifact } }));
  return { assemblyDirectory: directory };
}
