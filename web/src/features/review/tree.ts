// A list of paths as the rows of a tree. The paths keep their order, which is also the diff's.

export interface Folder<File> {
  /** Ends with a slash. */
  path: string;
  /** Several names, where folders hold nothing but the next. */
  name: string;
  children: (Folder<File> | File)[];
}

export interface TreeRow<File> {
  depth: number;
  node: Folder<File> | File;
}

export const isFolder = <File extends object>(node: Folder<File> | File): node is Folder<File> =>
  "children" in node;

function compact<File extends object>(folder: Folder<File>) {
  for (;;) {
    const [only] = folder.children;
    if (folder.children.length > 1 || !only || !isFolder(only)) return;
    Object.assign(folder, { ...only, name: `${folder.name}/${only.name}` });
  }
}

export function buildTree<File extends { path: string }>(files: readonly File[]) {
  const top: Folder<File> = { path: "", name: "", children: [] };
  const open: Folder<File>[] = [];
  const closeUntil = (path: string) => {
    for (let last = open.at(-1); last && !path.startsWith(last.path); last = open.at(-1)) {
      compact(last);
      open.pop();
    }
  };
  for (const file of files) {
    closeUntil(file.path);
    let parent = open.at(-1) ?? top;
    for (const name of file.path.slice(parent.path.length).split("/").slice(0, -1)) {
      const folder: Folder<File> = { path: `${parent.path}${name}/`, name, children: [] };
      parent.children.push(folder);
      open.push(folder);
      parent = folder;
    }
    parent.children.push(file);
  }
  closeUntil("");
  return top.children;
}

export function treeRows<File extends object>(
  nodes: Folder<File>["children"],
  closed: ReadonlySet<string>,
  depth = 0,
): TreeRow<File>[] {
  return nodes.flatMap((node) => [
    { depth, node },
    ...(isFolder(node) && !closed.has(node.path) ? treeRows(node.children, closed, depth + 1) : []),
  ]);
}
