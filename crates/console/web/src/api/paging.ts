import { hashKey, keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import type { MethodResponse } from "openapi-fetch";
import { useMemo, useState } from "react";
import { client, unwrap } from "./client";
import type { paths } from "./schema";

type Page<Item> = { items: Item[]; next_cursor?: string | null };
type ListPath = {
  [Path in keyof paths]: paths[Path] extends {
    get: { responses: { 200: { content: { "application/json": Page<unknown> } } } };
  }
    ? Path
    : never;
}[keyof paths];
type ItemOf<Path extends ListPath> =
  MethodResponse<typeof client, "get", Path> extends Page<infer Item> ? Item : never;
type Init<Path extends ListPath> = {
  params?: Partial<Pick<paths[Path]["get"]["parameters"], "path" | "query">>;
};
type AnyInit = { params?: { path?: object; query?: object } };
type Options = { enabled?: boolean; keepPrevious?: boolean };

const LARGEST_PAGE = 1000;

function fetchPage<Item>(path: string, init: AnyInit, paging: object, signal?: AbortSignal) {
  const get = client.GET as (path: string, init: object) => Promise<{ data?: Page<Item> }>;
  const query = { ...init.params?.query, ...paging };
  return unwrap(get(path, { params: { ...init.params, query }, signal }));
}

/** Every item of a list. `onPart` gets those read so far, while there are more. */
export async function fetchAll<Path extends ListPath>(
  path: Path,
  init: Init<Path> = {},
  signal?: AbortSignal,
  onPart?: (items: ItemOf<Path>[]) => void,
): Promise<ItemOf<Path>[]> {
  const items: ItemOf<Path>[] = [];
  let cursor: string | null | undefined;
  do {
    const paging = { cursor, limit: LARGEST_PAGE };
    const page = await fetchPage<ItemOf<Path>>(path, init as AnyInit, paging, signal);
    items.push(...page.items);
    cursor = page.next_cursor;
    if (cursor) onPart?.([...items]);
  } while (cursor);
  return items;
}

/** A whole list as `data`, for lists that are searched in the browser. */
export function useAll<Path extends ListPath>(
  path: Path,
  init: Init<Path> = {},
  { enabled, keepPrevious }: Options = {},
) {
  return useQuery<ItemOf<Path>[]>({
    queryKey: ["get", path, init, "all"],
    queryFn: ({ signal }) => fetchAll(path, init, signal),
    enabled,
    placeholderData: keepPrevious ? (previous) => previous : undefined,
  });
}

/** Like `useAll`, but `data` starts with the first page. Only for showing: it may lack items. */
export function useGrowing<Path extends ListPath>(path: Path, init: Init<Path> = {}) {
  const queryKey = ["get", path, init, "all"];
  const key = hashKey(queryKey);
  const [part, setPart] = useState<{ key: string; items: ItemOf<Path>[] }>();
  const { data, error, refetch } = useQuery<ItemOf<Path>[]>({
    queryKey,
    queryFn: ({ signal, client: cache }) => {
      const isFirst = cache.getQueryData(queryKey) === undefined;
      return fetchAll(path, init, signal, isFirst ? (items) => setPart({ key, items }) : undefined);
    },
  });
  return { data: data ?? (!error && part?.key === key ? part.items : undefined), error, refetch };
}

/** The pages read so far as `data`, for lists with no end. `loadMore` is set while there are more. */
export function usePages<Path extends ListPath>(
  path: Path,
  init: Init<Path> = {},
  { enabled, keepPrevious }: Options = {},
) {
  const query = useInfiniteQuery({
    queryKey: ["get", path, init, "pages"],
    queryFn: ({ pageParam: cursor, signal }) =>
      fetchPage<ItemOf<Path>>(path, init as AnyInit, { cursor }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor,
    enabled,
    placeholderData: keepPrevious ? keepPreviousData : undefined,
  });
  const data = useMemo(() => query.data?.pages.flatMap((page) => page.items), [query.data]);
  const { error, isPending, isFetchingNextPage, refetch, hasNextPage, fetchNextPage } = query;
  const loadMore = hasNextPage ? () => void fetchNextPage({ cancelRefetch: false }) : undefined;
  return { data, error, isPending, isFetchingNextPage, refetch, loadMore };
}
