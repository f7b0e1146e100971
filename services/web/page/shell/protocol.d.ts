// `make docs` writes this file from the classes in protocol/views/, which say what each key means.
declare namespace View {
  type Address = { url: string; once: string };
  type ListedVolume = { total: number; used: number; free: number; path: string };
  type Nothing = Record<string, never>;
  type ScreenState = { root: string | null; recent: Array<string>; marked_only: boolean; home: string; desktop: boolean };
  type Setup = { state: Array<string>; connected: boolean; registered: boolean; running: boolean; preview: string; by_hand: string; reconnect: string };
  type ShownRoot = { root: string; refresh_failure?: string };
  type Volumes = { volumes: Array<ListedVolume> };
  interface Requests {
    marks: { arguments: Record<string, never>; reply: any };
    set_mark: { arguments: { path: string; verdict: "safe" | "review" | "keep"; reason: string }; reply: any };
    clear_marks: { arguments: { path?: string | null }; reply: any };
    reclaimable: { arguments: { rescan?: boolean; duplicates?: boolean }; reply: any };
    selection: { arguments: { plan: string; paths: Array<string> }; reply: any };
    reclaim: { arguments: { paths: Array<string>; plan?: string | null; scan?: number | null; method?: "trash" | "delete" }; reply: any };
    stop_removal: { arguments: Record<string, never>; reply: any };
    removals: { arguments: { limit?: number; within?: boolean }; reply: any };
    restore: { arguments: { ids?: Array<number> | null; dry_run?: boolean; batch?: number | null }; reply: any };
    empty_trash: { arguments: { ids?: Array<number> | null; dry_run?: boolean }; reply: any };
    find_duplicates: { arguments: Record<string, never>; reply: any };
    stop_duplicates: { arguments: Record<string, never>; reply: any };
    screen: { arguments: Record<string, never>; reply: ScreenState };
    list_volumes: { arguments: Record<string, never>; reply: Volumes };
    address: { arguments: Record<string, never>; reply: Address };
    show: { arguments: { path: string }; reply: ShownRoot };
    cross_mounts: { arguments: { path: string; enabled?: boolean | null }; reply: Nothing };
    go_home: { arguments: Record<string, never>; reply: Nothing };
    marked_only: { arguments: { on: boolean }; reply: Nothing };
    scan: { arguments: Record<string, never>; reply: any };
    rescan: { arguments: { path?: string | null }; reply: any };
    stop_scan: { arguments: Record<string, never>; reply: any };
    volume_accounts: { arguments: Record<string, never>; reply: any };
    chart: { arguments: { path?: string | null; tiles?: number }; reply: any };
    growth: { arguments: { path?: string | null; tiles?: number; since?: string | null; scan?: number | null; rows?: boolean }; reply: any };
    describe: { arguments: { path?: string | null }; reply: any };
    outline: { arguments: { path?: string | null; order?: "size" | "name" | "files" | "age"; reverse?: boolean; limit?: number; marked_only?: boolean; reveal?: string | null }; reply: any };
    small_files: { arguments: { path?: string | null; order?: "size" | "name" | "files" | "age"; reverse?: boolean; limit?: number; marked_only?: boolean; reveal?: string | null }; reply: any };
    file_types: { arguments: { path?: string | null; limit?: number }; reply: any };
    search: { arguments: { path?: string | null; text: string; limit?: number; only_files?: boolean }; reply: any };
    largest_files: { arguments: { path?: string | null; limit?: number; kind?: "installers" | "disk_images" | "archives" | "logs" | "dumps" | "partial_downloads" | "media" | null; older_than?: string | null }; reply: any };
    open_folder: { arguments: { path?: string | null }; reply: any };
    briefing: { arguments: { path?: string | null; max_nodes?: number | null }; reply: any };
    setup_plan: { arguments: Record<string, never>; reply: Setup };
    set_up: { arguments: { preview: string }; reply: Nothing };
    hidden_sites: { arguments: Record<string, never>; reply: any };
    hide_site: { arguments: { site: string; hidden?: boolean }; reply: any };
    tab_board: { arguments: { query?: string; by?: "domain" | "duplicate" | "verdict"; limit?: number; expanded?: Array<string> }; reply: any };
    tab_briefing: { arguments: { query?: string }; reply: any };
    mark_tabs: { arguments: { ids: Array<number>; verdict?: "safe" | "review" | "keep" | null }; reply: any };
    close_tabs: { arguments: { ids: Array<number>; only_safe?: boolean; only_copies?: boolean; spare_kept?: boolean }; reply: any };
    clip_tab: { arguments: { id: number }; reply: any };
    closed_batches: { arguments: { expanded?: Array<number> }; reply: any };
    reopen_batch: { arguments: { batch: number }; reply: any };
  }
  interface Events {
    "duplicates-changed": { root: string };
    "focus": { root: string; path: string };
    "marks-changed": { root: string };
    "removals-changed": Record<string, never>;
    "screen-changed": Record<string, never>;
    "tabs-changed": Record<string, never>;
    "tree-changed": { root: string };
  }
}
