// A sorted ring in rows of 32 words, each stored rotated, so a gap crosses a whole row for one copy.
// A small map is indexed at wake-up, so that a search is a scan of about four words. The general search
// prepares both of its next addresses, and the comparison only picks one. The price is the index's area.
//
// A flush moves word 0 to a free word, and puts a header there: the ring's ends and their rows' rotations.
// It marks this by making the top bits of words 1 to 4 zigzag, which they never do in a sorted row.
// A full map has no header, and its head is searched for. Other rotations are found when first needed.
module ordered_map #(
  parameter int CAPACITY = 1024,
  parameter int LATENCY  = 4
) (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [31:0] s_axis_tdata,
  input  logic [2:0]  s_axis_tuser,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [31:0] m_axis_tdata,
  output logic [1:0]  m_axis_tuser,
  input  logic        flush_req,
  output logic        flush_ack,
  output logic        ram_en,
  output logic        ram_we,
  output logic [9:0]  ram_addr,
  output logic [31:0] ram_wdata,
  input  logic [31:0] ram_rdata
);
  localparam int L    = LATENCY;
  localparam int AW   = $clog2(CAPACITY);
  localparam int RW   = AW - 5;
  localparam int ROWS = 1 << RW;

  // The state is one-hot.
  logic st_seq;    // the fixed sequence of a flush or a wake-up
  logic st_idle;
  logic st_end;    // points the cursor at an end of the ring
  logic st_read;   // reads at the cursor
  logic st_wait;   // waits for that read
  logic st_begin;  // the first probe of the search over rows
  logic st_rows;   // the rest of that search
  logic st_far;    // wake-up of a full map: reads a key from the far side of the ring
  logic st_open;   // the first probes of interleaved searches within rows
  logic st_cols;   // the rest of those searches
  logic st_pass;   // wake-up of a full map: the end of one of its two passes
  logic st_plan;   // acts on the search's result
  logic st_check;  // finds lost rotations between an end and the goal, if there are any
  logic st_setup;  // moves that end
  logic st_aim;    // measures the gap's way in its first row
  logic st_gap;    // takes the gap's first address
  logic st_move;   // moves the gap
  logic st_drain;  // waits for the last copy
  logic st_done;   // takes the command, and offers its result
  logic st_hold;   // offers it for longer
  logic st_pick;   // looks up the index
  logic st_scan;   // reads on from there, or fills the index

  logic          boot_q;              // the wake-up is not over
  logic          survey_q;            // searches are for rotations
  logic          second_q;            // the second pass of a full map's wake-up
  logic          learn_q;             // the cursor's column is its row's rotation
  logic          grew_q;              // the last change was an insertion, so equal ends mean full
  logic          found_q;             // a PUT is at an end, or a search's lower row has the answer
  logic          hit_q, refuse_q;
  logic          up_q;                // the direction in which the cursor crosses rows
  logic          side_q;              // the end that moves is the tail
  logic          insert_q, moved_q;
  logic          one_row_q;           // all entries are in one row
  logic [3:0]    step_q;
  logic [3:0]    marks_q;             // the top bits of the last four words read
  logic [AW-1:0] head_q, tail_q;      // the tail is the position after the last entry
  logic [RW-1:0] row_q, goal_row_q;   // the cursor and the goal are positions, before rotation
  logic [4:0]    col_q, goal_col_q;
  logic [AW-1:0] gap_q;               // an address
  logic          lost_q;              // some rows' rotations are not known, and count as 0
  logic [RW-1:0] lost_lo_q, lost_hi_q;
  logic [15:0]   key_q, value_q;

  // These run beside the RAM's reads. A tag is a probe's position, or a copy's destination.
  logic [L-1:0]    valid_q, was_below_q;
  logic [L*AW-1:0] tags_q;
  logic [L*16-1:0] last_keys_q;

  // Some of these also match other commands, which never reach the states that use them.
  wire is_pop    = s_axis_tuser[2];
  wire is_put    = s_axis_tuser[1:0] == 2'd2;
  wire is_delete = s_axis_tuser[1:0] == 2'd3;
  wire is_next   = s_axis_tuser[1:0] == 2'd1;

  wire [31:0]   entry    = {key_q, value_q};
  wire [RW-1:0] head_row = head_q[AW-1:5];
  wire [RW-1:0] tail_row = tail_q[AW-1:5];
  wire          full     = head_q == tail_q && grew_q;
  wire          empty    = head_q == tail_q && !grew_q;
  wire          waking   = boot_q && !survey_q;
  wire          seeking  = !boot_q && !survey_q;
  wire          start    = st_idle && s_axis_tvalid;
  wire          flushes  = st_idle && flush_req;

  // The end that moves, and the position that it takes or frees.
  wire          end_falls = insert_q ^ side_q;
  wire [AW-1:0] end_now   = side_q ? tail_q : head_q;
  wire [AW-1:0] end_less  = side_q ? tail_q - 1'b1 : head_q - 1'b1;
  wire [AW-1:0] end_more  = side_q ? tail_q + 1'b1 : head_q + 1'b1;
  wire [AW-1:0] end_next  = end_falls ? end_less : end_more;
  wire [AW-1:0] end_slot  = end_falls ? end_less : end_now;

  // The index holds evenly spaced keys, or fences, and how many entries are not above each. It is given up
  // at the eighth insertion, which bounds a scan. With the short latency, a wake-up has no time to build it.
  localparam int STRIDE = 4, FENCES = 23;

  logic         indexed_q;
  logic [2:0]   inserted_q;
  logic [6:0]   count_q;            // the entries before this command
  logic [6:0]   rank_q;             // the entries before the cursor
  logic [L-1:0] scan_q, beyond_q;   // beside a scan's reads; whether one is past the tail
  logic         picked_q, skipped_q;

  wire beyond    = rank_q >= count_q;
  wire scans     = st_scan;
  wire scan_back = scan_q[L-1];
  wire scan_past = beyond_q[L-1];

  // A search in a rotated row compares each key with the sought one, and with the previous probe's.
  logic past_tail_q, before_head_q, plain_q;

  wire          back     = valid_q[L-1];
  wire [AW-1:0] tag      = tags_q[(L-1)*AW +: AW];
  wire [RW-1:0] tag_row  = tag[AW-1:5];
  wire [4:0]    tag_col  = tag[4:0];
  wire          searches = st_rows || st_cols;
  wire [15:0]   key      = ram_rdata[31:16];
  wire          less     = key < key_q;
  wire          equal    = key == key_q;
  wire          rises    = key > last_keys_q[(L-1)*16 +: 16];
  wire          below    = before_head_q || less && !past_tail_q;
  wire          goes_up  =
      below && (plain_q || !was_below_q[L-1]) || rises && !plain_q && (below || !was_below_q[L-1]);

  // The lowest zero of a probe's column is the bit that it decides.
  wire [5:0] deciding = {&tag_col, tag_col[4:0] == 5'b01111, tag_col[3:0] == 4'b0111,
                         tag_col[2:0] == 3'b011, tag_col[1:0] == 2'b01, !tag_col[0]};
  wire [4:0] col_down = tag_col & ~deciding[5:1];
  wire [4:0] col_up   = col_down | deciding[4:0];
  wire [4:0] next_col = col_down | deciding[4:0] & {5{goes_up}};

  wire rows_end   = st_rows && back && deciding[0];
  wire col_found  = st_cols && back && deciding[0];
  wire last_lane  = step_q[0] && (seeking || L == 2 || step_q[1]);
  wire cols_end   = col_found && last_lane;
  wire over_rows  = st_begin || st_rows;
  wire puts_end   = st_begin && found_q;
  wire probes     = st_begin && !found_q || st_open || searches && back && !deciding[0];
  wire probe_back = searches && back && seeking;

  // A probe's offset is its row's rotation or, in the search over rows, the row after the head's.
  logic [4:0] offset_q;

  wire [4:0]    rotation;
  wire [RW-1:0] row        = st_cols ? tag_row : row_q;
  wire [RW-1:0] next_row   = up_q ? row + 1'b1 : row - 1'b1;
  wire [4:0]    col        = searches ? next_col : col_q;
  wire [4:0]    cursor_col = col_q + rotation;
  wire [4:0]    first_sum  = col_q + offset_q;
  wire [4:0]    sum_up     = col_up + offset_q;
  wire [4:0]    sum_down   = col_down + offset_q;
  wire [4:0]    sum        = goes_up ? sum_up : sum_down;

  // The gap goes the shorter way round a row. If that is backward, it stops one short and the row turns.
  logic [4:0] left_q;  // follows `to_go`, off the critical path
  logic       last_row_q;

  wire       goal_row  = row_q == goal_row_q;
  wire [4:0] to_goal   = goal_col_q + ~col_q + 5'(up_q || learn_q);
  wire [4:0] to_go     = goal_row ? to_goal : ~col_q + 5'(learn_q && !up_q);
  wire       row_done  = left_q == 5'd0 || left_q == 5'd31;
  wire       copies    = st_move && !back;
  wire       advances  = st_gap || copies;
  wire       turns     = advances && left_q == {5{up_q}};
  wire       arrives   = advances && row_done && last_row_q;
  wire       copy_back = (st_move || st_drain) && back;
  wire       drained   = st_drain && valid_q[L-2:0] == 0;

  wire next_is_last = (up_q ? row_q + 1'b1 : row_q - 1'b1) == goal_row_q;

  always_ff @(posedge clk) begin
    if (st_aim) begin
      last_row_q <= goal_row;
      left_q     <= to_go;
    end else if (advances && row_done) begin
      last_row_q <= next_is_last;
      left_q     <= next_is_last ? goal_col_q : {5{up_q}};
    end else if (advances) begin
      left_q <= left_q[4] ? left_q + 1'b1 : left_q - 1'b1;
    end
  end

  // Is the nearest lost row between the moving end and the goal?
  wire [RW-1:0] lost_row   = side_q ? lost_hi_q : lost_lo_q;
  wire [2:0]    head_order = {goal_row_q < head_row, head_row <= lost_lo_q, lost_lo_q <= goal_row_q};
  wire [2:0]    tail_order = {goal_row_q > tail_row, tail_row >= lost_hi_q, lost_hi_q >= goal_row_q};
  wire [2:0]    order      = side_q ? tail_order : head_order;
  wire          crosses    = order[2] ? |order[1:0] : &order[1:0];
  wire          must_find  = lost_q && (crosses || indexed_q);
  wire          checked    = st_check && !must_find;
  wire [RW-1:0] inner_rows = tail_row + ~head_row;

  // The flush's sequence starts at step 1, and the wake-up's at step L. Both read words 0 to 4,
  // and then write words 2 and 4 back, with their top bits flipped if the zigzag needs that.
  wire at_first  = st_seq && step_q == 4'(L);
  wire at_header = st_seq && boot_q && step_q == 4'(2 * L);
  wire at_head   = st_seq && boot_q && step_q == 4'(2 * L + 1);
  wire at_tail   = st_seq && boot_q && step_q == 4'(2 * L + 2);
  wire at_side   = st_seq && boot_q && step_q == 4'(2 * L + 4);
  wire at_marks  = st_seq && step_q <= 4'(2 * L + 4);
  wire at_word_2 = st_seq && step_q == 4'(2 * L + 5);
  wire at_word_4 = st_seq && step_q == 4'(2 * L + 6);
  wire at_last   = st_seq && step_q == 4'(2 * L + 7);

  // A blank RAM shows as equal keys in words 0 and 1.
  wire [2:0]  changes    = marks_q[3:1] ^ marks_q[2:0];
  wire        zigzag     = changes[0] && changes[1] || changes[2] && (changes[0] || changes[1]);
  wire        has_header = hit_q || zigzag && entry[31] != marks_q[3];
  wire        wakes_full = at_word_2 && boot_q && !has_header;
  wire        rewrites   = at_word_2 && !wakes_full || at_word_4;
  wire        unpacks    = rewrites && boot_q;
  wire        restores   = at_last && boot_q;
  wire        stashes    = at_first && !boot_q;
  wire        flips      = rewrites && (boot_q ? entry[10] : !zigzag);
  wire [31:0] header     = {!marks_q[3], 10'(head_q), 10'(tail_q), !zigzag, rotation, goal_col_q};
  wire        head_found = learn_q && waking && (!second_q || to_go != 0);
  wire [2:0]  fixed_word = {3{st_seq}} & {
      step_q == 4'(L + 4) || step_q == 4'(L + 6) || step_q == 4'(2 * L + 6),
      step_q == 4'(L + 2) || step_q == 4'(L + 3) || step_q == 4'(L + 5) || step_q == 4'(2 * L + 5),
      step_q == 4'(L + 1) || step_q == 4'(L + 3)};

  // The table of rotations. A reset clears every row.
  wire [5*ROWS-1:0] rotations;
  wire [4:0]        saved = step_q[0] ? entry[9:5] : entry[4:0];
  wire [RW-1:0]     soon_row = tags_q[(L-2)*AW+5 +: RW];
  wire [4:0]        soon_rotation;
  logic             turn_q, turn_up_q;  // a turn is written one cycle late
  logic [4:0]       turning_q;

  wire [4:0]    turned      = turn_up_q ? turning_q + 1'b1 : turning_q - 1'b1;
  wire [4:0]    written     = rst ? 5'd0 : turn_q ? turned : learn_q ? col_q : saved;
  wire [RW-1:0] written_row = turn_q ? gap_q[AW-1:5] : row_q;

  always_ff @(posedge clk) begin
    turn_q    <= turns && !rst;
    turn_up_q <= up_q;
    turning_q <= rotation;
    offset_q  <= st_open || st_cols ? soon_rotation : 5'(head_row) + 1'b1;
  end

  for (genvar r = 0; r < ROWS; r++) begin : rows
    logic [4:0] rotation_q;
    wire        row_clk;
    ordered_map_gate gate (clk, rst || (learn_q || unpacks || turn_q) && written_row == r, row_clk);
    always_ff @(posedge row_clk) rotation_q <= written;
    assign rotations[5*r +: 5] = rotation_q;
  end

  for (genvar b = 0; b < 5; b++) begin : planes
    wire [ROWS-1:0] plane;
    for (genvar r = 0; r < ROWS; r++) begin : bits
      assign plane[r] = rotations[5*r+b];
    end
    assign rotation[b]      = plane[row_q];
    assign soon_rotation[b] = plane[soon_row];
  end

  // The ports.
  wire          stores    = st_done && is_put && (hit_q || !refuse_q);
  wire          fetches   = st_end && is_put || st_read;
  wire          direct    = copy_back || st_idle || st_seq && !stashes && !restores;
  wire [AW-1:0] direct_to = copy_back ? tag : AW'(fixed_word);
  wire [RW-1:0] read_row  = direct ? direct_to[AW-1:5] : row ^ {st_far, {(RW - 1){1'b0}}};
  wire [RW-1:0] ready_row = st_begin ? first_sum[RW-1:0] : read_row;
  wire [4:0]    ready_col = direct ? direct_to[4:0] : searches ? sum : st_begin ? first_sum : cursor_col;
  wire [AW-1:0] address   = {st_rows ? sum[RW-1:0] : ready_row, ready_col};

  assign ram_addr      = 10'(address);
  assign ram_en        = st_seq || flushes || probes || st_far || fetches || st_move || copy_back || stores
                         || scans && !beyond;
  assign ram_we        = copy_back || stores || stashes || rewrites || at_last && !boot_q;
  assign ram_wdata     = st_done ? s_axis_tdata : at_last ? header : {ram_rdata[31] ^ flips, ram_rdata[30:0]};
  assign flush_ack     = flush_req && (st_idle && full || at_last);

  // Control. A PUT first reads both ends of the ring.
  wire pops       = st_end && is_pop && !empty;
  wire pop_misses = st_end && is_pop && empty;
  wire min_back   = st_wait && back && is_put && step_q[0];
  wire max_back   = st_wait && back && is_put && !step_q[0];
  wire entry_back = st_wait && back && !is_put;
  wire resizes    = is_delete && hit_q || is_put && !hit_q && !refuse_q;
  wire refetches  = is_next && hit_q;
  wire woke       = st_pass && second_q || checked && boot_q;
  wire end_moves  = pops || puts_end && !refuse_q || st_setup;
  wire counts     = st_seq || st_end || st_read || st_wait || st_open || st_cols;
  wire removed    = entry_back && is_pop || drained && !insert_q;
  wire quick      = indexed_q && !boot_q;
  wire scan_less  = key < s_axis_tdata[31:16];
  wire scan_equal = key == s_axis_tdata[31:16];
  wire scan_ends  = scan_back && (scan_past || !boot_q && !scan_less);

  // An indexed map offers a result in the cycle in which the RAM returns it.
  wire early = quick && (removed || scan_ends && !s_axis_tuser[1]);
  wire hit   = st_scan ? !scan_past && (scan_equal || is_next) : st_wait || hit_q;

  assign s_axis_tready = st_done || early;
  assign m_axis_tvalid = st_done || early || st_hold;
  assign m_axis_tdata  = st_scan || st_wait ? ram_rdata : entry;
  assign m_axis_tuser  = {!hit && refuse_q, !hit && !refuse_q};

  always_ff @(posedge clk) begin
    st_seq   <= st_seq && !wakes_full && !restores || flushes;
    st_begin <= start && !is_put && !is_pop && !indexed_q || max_back || wakes_full;
    st_rows  <= st_begin && !found_q || st_rows && !rows_end;
    st_far   <= rows_end && boot_q;
    st_open  <= rows_end && !boot_q || st_far || st_pass && !second_q || st_check && must_find
                || st_open && !last_lane;
    st_cols  <= st_open && last_lane || st_cols && !cols_end;
    st_pass  <= cols_end && waking;
    st_check <= cols_end && survey_q || (st_plan && resizes || removed) && !quick;

    step_q      <= counts ? step_q + 1'b1 : 4'(st_idle);
    was_below_q <= {was_below_q[L-2:0], below};
    learn_q     <= col_found && (survey_q ? lost_q : boot_q && step_q[0]);
    boot_q      <= boot_q && !st_idle;
    survey_q    <= !st_idle && (survey_q || st_check);
    second_q    <= second_q || learn_q;
    moved_q     <= start ? is_pop : moved_q || st_setup;
    if (start) refuse_q <= is_put && full;

    if (st_idle) found_q <= 1'b0;
    else if (min_back) found_q <= empty || !less && !equal;
    else if (max_back) found_q <= found_q || less;
    else if (st_cols && back && step_q[0]) found_q <= found_q || !below;

    if (unpacks) lost_q <= !one_row_q && inner_rows != 0;
    else if (st_far) lost_q <= 1'b1;
    else if (survey_q && col_found) lost_q <= lost_q && lost_lo_q != lost_hi_q;

    if (rst) begin
      {st_begin, st_rows, st_far, st_open, st_cols, st_pass, st_check} <= '0;
      {survey_q, second_q, found_q} <= '0;
      st_seq <= 1'b1;
      boot_q <= 1'b1;
      step_q <= 4'(L);
    end
  end

  always_ff @(posedge clk) begin
    st_idle  <= st_idle && !s_axis_tvalid && !flush_req || woke && !indexed_q
                || scan_back && scan_past && boot_q || m_axis_tvalid && m_axis_tready;
    st_end   <= start && (is_put && !indexed_q || is_pop);
    st_pick  <= indexed_q && (start && !is_pop || woke);
    st_scan  <= st_pick || st_scan && !scan_ends;
    st_read  <= st_end && !pop_misses || st_plan && refetches;
    st_plan  <= cols_end && seeking || scan_ends && !boot_q && s_axis_tuser[1];
    st_setup <= checked && !boot_q && !moved_q || st_plan && resizes && quick;
    st_done  <= pop_misses || puts_end || entry_back && !is_pop || st_plan && !resizes && !refetches
                || checked && !boot_q && moved_q || drained && insert_q;
    st_wait  <= st_read || st_wait && !max_back && !entry_back;
    st_aim   <= st_setup && !rst;
    st_gap   <= st_aim;
    st_move  <= (st_gap || st_move) && !arrives;
    st_drain <= arrives || restores || st_drain && !drained;
    st_hold  <= m_axis_tvalid && !m_axis_tready;

    if (end_moves) grew_q <= insert_q;
    else if (st_far) grew_q <= 1'b1;

    if (st_setup) up_q <= end_falls;
    else if (st_check) up_q <= !side_q;
    else if (st_rows) up_q <= boot_q;
    else if (st_far || at_word_2) up_q <= 1'b0;

    if (st_done || woke || at_first) side_q <= 1'b0;
    else if (flushes || at_side) side_q <= 1'b1;
    else if (start) side_q <= s_axis_tuser[1] || s_axis_tuser[0];
    else if (max_back) side_q <= less;
    else if (rows_end && !boot_q) side_q <= tag_col[RW-1];
    else if (picked_q && !boot_q) side_q <= {rank_q, 1'b0} > {1'b0, count_q};
    else if (scan_back && scan_past && !boot_q) side_q <= 1'b1;

    if (st_done || woke || at_first || at_last) insert_q <= 1'b0;
    else if (flushes || at_side || max_back) insert_q <= 1'b1;
    else if (st_pick && !boot_q) insert_q <= is_put;

    if (st_idle) hit_q <= 1'b0;
    else if (at_head) hit_q <= equal;
    else if (entry_back) hit_q <= 1'b1;
    else if (probe_back && !past_tail_q && !before_head_q) hit_q <= hit_q || equal || is_next && !less;
    else if (scan_back) hit_q <= !scan_past && (scan_equal || is_next);

    if (rst) begin
      {st_idle, st_end, st_read, st_wait, st_plan, st_setup} <= '0;
      {st_gap, st_move, st_drain, st_done, st_hold} <= '0;
      {st_pick, st_scan} <= '0;
      grew_q <= 1'b0;
      up_q   <= 1'b1;
    end
  end

  always_ff @(posedge clk) valid_q <= rst ? '0 : {valid_q[L-2:0], probes || fetches || copies || restores};

  // A cycle before its data comes, a probe is placed against the ring's ends. The end rows' rotations are
  // always known, so they are searched in plain order. Two rows are searched at once, in alternate cycles.
  wire [AW-1:0] soon     = tags_q[(L-2)*AW +: AW];
  wire          lower    = !step_q[0];
  wire          in_head  = soon[AW-1:5] == head_row;
  wire          in_tail  = soon[AW-1:5] == tail_row;

  always_ff @(posedge clk) begin
    one_row_q     <= head_row == tail_row && {tail_q[4:0], !grew_q} > {head_q[4:0], 1'b0};
    before_head_q <= seeking && !st_rows && lower && in_head && soon[4:0] < head_q[4:0];
    plain_q       <= seeking && (st_rows || in_head || in_tail);
    if (!seeking) past_tail_q <= survey_q || st_rows || step_q[0];
    else if (st_rows) past_tail_q <= one_row_q || soon[RW-1:0] >= inner_rows;
    else past_tail_q <= in_tail && (!lower || one_row_q) && soon[4:0] >= tail_q[4:0] || !lower && one_row_q;
  end

  // The index. The first fence that the key has not passed gives the rank before it.
  logic [FENCES-1:0] filled_q;
  wire  [FENCES:0]   passed;
  wire  [7*FENCES-1:0] ranks;
  wire  [FENCES:0]   filled = {filled_q, 1'b1};
  logic [6:0]        first_rank;

  wire [AW-1:0] size     = tail_q - head_q;
  wire          fills    = scan_back && !scan_past && boot_q;
  wire          reranks  = quick && (st_setup || st_read);
  wire          index_clk, scan_clk;

  assign passed[FENCES] = 1'b0;

  for (genvar f = 0; f < FENCES; f++) begin : fences
    logic [15:0] fence_q;
    logic        passed_q;
    logic [6:0]  count_below_q;
    wire         fence_clk, rank_clk;

    wire affected = !is_pop ? !passed[f] : s_axis_tuser[0] ? count_below_q == count_q : count_below_q != 0;
    wire loads    = fills && filled[f] && !filled[f+1];

    ordered_map_gate fence_gate (clk, loads, fence_clk);
    ordered_map_gate rank_gate (clk, loads || reranks && filled_q[f] && affected, rank_clk);

    always_ff @(posedge fence_clk) fence_q <= key;
    always_ff @(posedge clk) passed_q <= filled_q[f] && fence_q < s_axis_tdata[31:16];
    always_ff @(posedge rank_clk) begin
      count_below_q <= boot_q ? 7'(STRIDE * (f + 1)) : count_below_q + {{6{!insert_q}}, 1'b1};
    end

    assign passed[f]       = passed_q;
    assign ranks[7*f +: 7] = count_below_q;
  end

  always_comb begin
    first_rank = boot_q ? 7'(STRIDE - 1) : 7'd0;
    for (int f = 0; f < FENCES; f++) first_rank |= ranks[7*f +: 7] & {7{passed[f] && !passed[f+1]}};
  end

  ordered_map_gate index_gate (clk, rst || restores || fills || st_done || st_idle, index_clk);
  ordered_map_gate scan_gate (clk, rst || st_pick || st_scan || st_plan || st_done, scan_clk);

  always_ff @(posedge index_clk) begin
    count_q <= size[6:0];
    if (fills) filled_q <= filled[FENCES-1:0];
    if (st_done && insert_q && !hit_q) begin
      inserted_q <= inserted_q + 1'b1;
      if (&inserted_q) indexed_q <= 1'b0;
    end
    if (restores) indexed_q <= L > 2 && size < STRIDE * (FENCES + 1);
    if (rst) {indexed_q, inserted_q, filled_q} <= '0;
  end

  wire [6:0]    stride    = boot_q ? 7'(STRIDE) : 7'd1;
  wire [AW-1:0] scan_from = head_q + AW'(first_rank);
  wire [AW-1:0] scan_next = {row_q, col_q} + AW'(stride);

  always_ff @(posedge scan_clk) begin
    rank_q    <= st_pick ? first_rank : beyond ? rank_q : rank_q + stride;
    picked_q  <= st_pick && !rst;
    skipped_q <= scan_back && !scan_ends && !boot_q && !rst;
    scan_q    <= scan_ends || rst ? '0 : {scan_q[L-2:0], scans};
    beyond_q  <= {beyond_q[L-2:0], beyond};
  end

  // What the cursor is set to.
  wire to_end    = st_seq || start || st_end || puts_end || st_setup && insert_q;
  wire to_target = st_plan || st_setup && !insert_q || st_drain && insert_q;
  wire to_lost   = st_check || st_pass;
  wire to_edge   = advances && row_done;
  wire to_beside = advances && !row_done;
  wire to_next   = to_edge || st_open && (!waking || step_q[0]);
  wire to_middle = start && !is_put || st_wait;
  wire jumps     = to_end || to_target || to_lost || col_found || rows_end || st_pick || scans;

  wire goal_found = col_found && !survey_q && (!step_q[0] || !boot_q && (found_q || !below));
  wire goal_end   = st_wait || (st_drain || st_setup) && !insert_q;
  wire goal_falls = st_setup && !side_q;
  wire goal_moves = goal_found || goal_end || goal_falls || picked_q || skipped_q;
  wire lost_moves = survey_q && col_found || st_far || st_open && waking && step_q[0] || unpacks;
  wire key_back   = entry_back || at_header || st_open && waking && !second_q;
  wire value_back = entry_back || at_header || probe_back && !hit_q || scan_back;

  wire [AW-1:0] goal = {goal_row_q, goal_col_q};
  wire [AW-1:0] goal_d =
      col_found ? {tag_row, next_col} : goal_end ? end_slot : picked_q ? {row_q, col_q}
      : skipped_q ? goal + 1'b1 : goal - 1'b1;
  wire [AW-1:0] end_d =
      {AW{at_head}} & entry[21 +: AW] | {AW{at_tail}} & entry[11 +: AW]
      | {AW{learn_q && boot_q}} & {row_q, to_go} | {AW{!boot_q}} & end_next;

  wire row_clk, col_clk, head_clk, tail_clk, goal_row_clk, goal_col_clk, gap_clk;
  wire lost_lo_clk, lost_hi_clk, marks_clk, key_clk;
  wire value_clk;

  ordered_map_gate row_gate (clk, jumps || to_next, row_clk);
  ordered_map_gate col_gate (clk, jumps || advances || st_wait, col_clk);
  ordered_map_gate head_gate (clk, at_head || head_found || end_moves && !side_q, head_clk);
  ordered_map_gate tail_gate (clk, at_tail || head_found || end_moves && side_q, tail_clk);
  ordered_map_gate goal_row_gate (clk, goal_moves, goal_row_clk);
  ordered_map_gate goal_col_gate (clk, goal_moves || learn_q && goal_row || stashes, goal_col_clk);
  ordered_map_gate gap_gate (clk, advances, gap_clk);
  ordered_map_gate lost_lo_gate (clk, lost_moves && up_q, lost_lo_clk);
  ordered_map_gate lost_hi_gate (clk, lost_moves && !up_q, lost_hi_clk);
  ordered_map_gate marks_gate (clk, at_marks, marks_clk);
  ordered_map_gate key_gate (clk, start || key_back || scan_back, key_clk);
  ordered_map_gate value_gate (clk, value_back, value_clk);

  always_ff @(posedge row_clk) begin
    row_q <= {RW{to_end}} & end_slot[AW-1:5] | {RW{to_target}} & goal_row_q | {RW{to_lost}} & lost_row
             | {RW{st_pick}} & scan_from[AW-1:5] | {RW{scans}} & scan_next[AW-1:5]
             | {RW{st_cols}} & tag_row | {RW{st_rows}} & sum[RW-1:0]
             | {RW{st_open || st_gap || st_move}} & next_row;
  end

  always_ff @(posedge col_clk) begin
    col_q <= {5{to_end && !to_middle && !wakes_full}} & end_slot[4:0] | {5{to_target}} & goal_col_q
             | {5{st_pick}} & scan_from[4:0] | {5{scans}} & scan_next[4:0]
             | {5{st_cols}} & next_col | {5{st_rows || to_lost || to_edge && !up_q}}
             | {5{to_beside}} & (left_q[4] ? col_q - 1'b1 : col_q + 1'b1)
             | {5{to_middle}} & 5'(ROWS / 2 - 1) | {5{wakes_full}} & 5'(ROWS - 1);
  end

  always_ff @(posedge head_clk) head_q <= end_d;
  always_ff @(posedge tail_clk) tail_q <= end_d;
  always_ff @(posedge goal_row_clk) goal_row_q <= goal_d[AW-1:5];
  always_ff @(posedge goal_col_clk) goal_col_q <= goal_moves ? goal_d[4:0] : st_seq ? rotation : to_go;
  always_ff @(posedge gap_clk) gap_q <= {row_q, cursor_col};
  always_ff @(posedge lost_lo_clk) lost_lo_q <= next_row;
  always_ff @(posedge lost_hi_clk) lost_hi_q <= next_row;
  always_ff @(posedge marks_clk) marks_q <= {marks_q[2:0], ram_rdata[31]};
  always_ff @(posedge key_clk) key_q <= st_idle ? s_axis_tdata[31:16] : key;
  always_ff @(posedge value_clk) value_q <= ram_rdata[15:0];

  // The copy that restores word 0 has the tag 0.
  wire [AW-1:0] new_tag = {AW{probes}} & {row, col} | {AW{copies}} & gap_q;

  always_ff @(posedge clk) tags_q <= {tags_q[(L-1)*AW-1:0], new_tag};
  always_ff @(posedge clk) last_keys_q <= {last_keys_q[(L-1)*16-1:0], key};
endmodule

module ordered_map_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule
