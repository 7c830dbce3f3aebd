// A sorted ring in rows of 32 words, each stored rotated, so a gap crosses a whole row for one copy.
// One search serves look-ups, the wake-up and finding lost rotations. It needs no bounds, as each probe's
// address holds its progress. The rotations are in latches, and gated clocks replace the enables.
// A command stays on the input until its result is ready. The price: every search takes all 11 rounds.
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
  logic st_gap;    // takes the gap's first address
  logic st_move;   // moves the gap
  logic st_drain;  // waits for the last copy
  logic st_done;   // takes the command, and offers its result
  logic st_hold;   // offers it for longer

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
  wire [AW-1:0] end_next  = end_now + {{(AW - 1){end_falls}}, 1'b1};
  wire [AW-1:0] end_slot  = end_falls ? end_next : end_now;

  // A ripple comparator is the smallest.
  function automatic logic is_less(input logic [15:0] a, input logic [15:0] b);
    is_less = 1'b0;
    for (int i = 0; i < 16; i++) is_less = !a[i] && b[i] || is_less && (!a[i] || b[i]);
  endfunction

  // A search in a rotated row compares each key with the sought one, and with the previous probe's.
  logic past_tail_q, before_head_q, plain_q;

  wire          back     = valid_q[L-1];
  wire [AW-1:0] tag      = tags_q[(L-1)*AW +: AW];
  wire [RW-1:0] tag_row  = tag[AW-1:5];
  wire [4:0]    tag_col  = tag[4:0];
  wire          searches = st_rows || st_cols;
  wire [15:0]   key      = ram_rdata[31:16];
  wire          less     = is_less(key, key_q);
  wire          equal    = key == key_q;
  wire          rises    = is_less(last_keys_q[(L-1)*16 +: 16], key);
  wire          below    = before_head_q || less && !past_tail_q;
  wire          goes_up  =
      below && (plain_q || !was_below_q[L-1]) || rises && !plain_q && (below || !was_below_q[L-1]);

  // The lowest zero of a probe's column is the bit that it decides.
  wire [5:0] deciding = {&tag_col, tag_col[4:0] == 5'b01111, tag_col[3:0] == 4'b0111,
                         tag_col[2:0] == 3'b011, tag_col[1:0] == 2'b01, !tag_col[0]};
  wire [4:0] next_col = (tag_col | deciding[4:0] & {5{goes_up}}) & ~deciding[5:1];

  wire rows_end   = st_rows && back && deciding[0];
  wire col_found  = st_cols && back && deciding[0];
  wire last_lane  = step_q[0] && (seeking || L == 2 || step_q[1]);
  wire cols_end   = col_found && last_lane;
  wire over_rows  = st_begin || st_rows;
  wire puts_end   = st_begin && found_q;
  wire probes     = st_begin && !found_q || st_open || searches && back && !deciding[0];
  wire probe_back = searches && back && seeking;

  // One adder rotates a column, or counts rows from the head's.
  wire [4:0]    rotation;
  wire [RW-1:0] row      = st_cols ? tag_row : row_q;
  wire [RW-1:0] next_row = row + {{(RW - 1){!up_q}}, 1'b1};
  wire [4:0]    col      = searches ? next_col : col_q;
  wire [4:0]    sum      = col + (over_rows ? 5'(head_row) : rotation) + 5'(over_rows);

  // The gap goes the shorter way round a row. If that is backward, it stops one short and the row turns.
  wire       goal_row  = row_q == goal_row_q;
  wire [4:0] aim       = goal_row ? goal_col_q : {5{up_q}};
  wire [4:0] to_go     = aim + ~col_q + 5'(up_q || learn_q);
  wire       row_done  = to_go == 5'd0 || to_go == 5'd31;
  wire       copies    = st_move && !back;
  wire       advances  = st_gap || copies;
  wire       turns     = advances && to_go == {5{up_q}};
  wire       arrives   = advances && row_done && goal_row;
  wire       copy_back = (st_move || st_drain) && back;
  wire       drained   = st_drain && valid_q[L-2:0] == 0;

  // Is the nearest lost row between the moving end and the goal?
  wire [RW-1:0] lost_row   = side_q ? lost_hi_q : lost_lo_q;
  wire [RW-1:0] from       = end_now[AW-1:5] ^ {RW{side_q}};
  wire [RW-1:0] via        = lost_row ^ {RW{side_q}};
  wire [RW-1:0] to         = goal_row_q ^ {RW{side_q}};
  wire          wraps      = to < from;
  wire          reached    = !(via < from);
  wire          in_time    = !(to < via);
  wire          crosses    = wraps && (reached || in_time) || reached && in_time;
  wire          must_find  = lost_q && crosses;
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
  wire [4:0]        turned = rotation + {{4{!up_q}}, 1'b1};
  wire              writes = learn_q || unpacks || turns;
  wire [ROWS/8-1:0] group_clk;
  logic [4:0]       written_l;
  logic [2:0]       member_l;
  logic             clear_l;

  always_latch begin
    if (!clk) begin
      written_l <= rst ? 5'd0 : learn_q ? col_q : st_seq ? saved : turned;
      member_l  <= row_q[2:0];
      clear_l   <= rst;
    end
  end

  for (genvar g = 0; g < ROWS / 8; g++) begin : groups
    ordered_map_gate gate (clk, rst || writes && row_q[RW-1:3] == g, group_clk[g]);
  end

  for (genvar r = 0; r < ROWS; r++) begin : rows
    logic [4:0] rotation_l;
    wire chosen = clear_l || member_l == 3'(r);
    wire open   = group_clk[r/8] & chosen;
    always_latch if (open) rotation_l <= written_l;
    assign rotations[5*r +: 5] = rotation_l;
  end

  for (genvar b = 0; b < 5; b++) begin : planes
    wire [ROWS-1:0] plane;
    for (genvar r = 0; r < ROWS; r++) begin : bits
      assign plane[r] = rotations[5*r+b];
    end
    assign rotation[b] = plane[row];
  end

  // The ports.
  wire          stores    = st_done && is_put && (hit_q || !refuse_q);
  wire          fetches   = st_end && is_put || st_read;
  wire          direct    = copy_back || st_idle || st_seq && !stashes && !restores;
  wire [AW-1:0] direct_to = copy_back ? tag : AW'(fixed_word);
  wire [RW-1:0] read_row  = direct ? direct_to[AW-1:5] : row ^ {st_far, {(RW - 1){1'b0}}};
  wire [AW-1:0] address   = {over_rows ? sum[RW-1:0] : read_row, direct ? direct_to[4:0] : sum};

  assign ram_addr      = 10'(address);
  assign ram_en        = st_seq || flushes || probes || st_far || fetches || st_move || copy_back || stores;
  assign ram_we        = copy_back || stores || stashes || rewrites || at_last && !boot_q;
  assign ram_wdata     = st_done ? s_axis_tdata : at_last ? header : {ram_rdata[31] ^ flips, ram_rdata[30:0]};
  assign s_axis_tready = st_done;
  assign m_axis_tvalid = st_done || st_hold;
  assign m_axis_tdata  = entry;
  assign m_axis_tuser  = {!hit_q && refuse_q, !hit_q && !refuse_q};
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

  always_ff @(posedge clk) begin
    st_seq   <= st_seq && !wakes_full && !restores || flushes;
    st_begin <= start && !is_put && !is_pop || max_back || wakes_full;
    st_rows  <= st_begin && !found_q || st_rows && !rows_end;
    st_far   <= rows_end && boot_q;
    st_open  <= rows_end && !boot_q || st_far || st_pass && !second_q || st_check && must_find
                || st_open && !last_lane;
    st_cols  <= st_open && last_lane || st_cols && !cols_end;
    st_pass  <= cols_end && waking;
    st_check <= cols_end && survey_q || st_plan && resizes || removed;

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
    st_idle  <= st_idle && !s_axis_tvalid && !flush_req || woke || m_axis_tvalid && m_axis_tready;
    st_end   <= start && (is_put || is_pop);
    st_read  <= st_end && !pop_misses || st_plan && refetches;
    st_plan  <= cols_end && seeking;
    st_setup <= checked && !boot_q && !moved_q;
    st_done  <= pop_misses || puts_end || entry_back && !is_pop || st_plan && !resizes && !refetches
                || checked && !boot_q && moved_q || drained && insert_q;
    st_wait  <= st_read || st_wait && !max_back && !entry_back;
    st_gap   <= st_setup;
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

    if (st_done || woke || at_first || at_last) insert_q <= 1'b0;
    else if (flushes || at_side || max_back) insert_q <= 1'b1;

    if (st_idle) hit_q <= 1'b0;
    else if (at_head) hit_q <= equal;
    else if (entry_back) hit_q <= 1'b1;
    else if (probe_back && !past_tail_q && !before_head_q) hit_q <= hit_q || equal || is_next && !less;

    if (rst) begin
      {st_idle, st_end, st_read, st_wait, st_plan, st_setup} <= '0;
      {st_gap, st_move, st_drain, st_done, st_hold} <= '0;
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

  // What the cursor is set to.
  wire to_end    = st_seq || start || st_end || puts_end || st_setup && insert_q;
  wire to_target = st_plan || st_setup && !insert_q || st_drain && insert_q;
  wire to_lost   = st_check || st_pass;
  wire to_edge   = advances && row_done;
  wire to_beside = advances && !row_done;
  wire to_next   = to_edge || st_open && (!waking || step_q[0]);
  wire to_middle = start && !is_put || st_wait;
  wire jumps     = to_end || to_target || to_lost || col_found || rows_end;

  wire goal_found = col_found && !survey_q && (!step_q[0] || !boot_q && (found_q || !below));
  wire goal_end   = st_wait || (st_drain || st_setup) && !insert_q;
  wire goal_falls = st_setup && !side_q;
  wire goal_moves = goal_found || goal_end || goal_falls;
  wire lost_moves = survey_q && col_found || st_far || st_open && waking && step_q[0] || unpacks;
  wire key_back   = entry_back || at_header || st_open && waking && !second_q;
  wire value_back = entry_back || at_header || probe_back && !hit_q;

  wire [AW-1:0] goal = {goal_row_q, goal_col_q};
  wire [AW-1:0] goal_d = col_found ? {tag_row, next_col} : goal_end ? end_slot : goal - 1'b1;
  wire [AW-1:0] end_d =
      {AW{at_head}} & entry[21 +: AW] | {AW{at_tail}} & entry[11 +: AW]
      | {AW{learn_q && boot_q}} & {row_q, to_go} | {AW{!boot_q}} & end_next;

  wire row_clk, col_clk, head_clk, tail_clk, goal_row_clk, goal_col_clk, gap_clk;
  wire lost_lo_clk, lost_hi_clk, marks_clk;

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

  always_ff @(posedge row_clk) begin
    row_q <= {RW{to_end}} & end_slot[AW-1:5] | {RW{to_target}} & goal_row_q | {RW{to_lost}} & lost_row
             | {RW{st_cols}} & tag_row | {RW{st_rows}} & sum[RW-1:0]
             | {RW{st_open || st_gap || st_move}} & next_row;
  end

  always_ff @(posedge col_clk) begin
    col_q <= {5{to_end && !to_middle && !wakes_full}} & end_slot[4:0] | {5{to_target}} & goal_col_q
             | {5{st_cols}} & next_col | {5{st_rows || to_lost || to_edge && !up_q}}
             | {5{to_beside}} & (col_q + {{4{to_go[4]}}, 1'b1})
             | {5{to_middle}} & 5'(ROWS / 2 - 1) | {5{wakes_full}} & 5'(ROWS - 1);
  end

  always_ff @(posedge head_clk) head_q <= end_d;
  always_ff @(posedge tail_clk) tail_q <= end_d;
  always_ff @(posedge goal_row_clk) goal_row_q <= goal_d[AW-1:5];
  always_ff @(posedge goal_col_clk) goal_col_q <= goal_moves ? goal_d[4:0] : st_seq ? rotation : to_go;
  always_ff @(posedge gap_clk) gap_q <= {row_q, sum};
  always_ff @(posedge lost_lo_clk) lost_lo_q <= next_row;
  always_ff @(posedge lost_hi_clk) lost_hi_q <= next_row;
  always_ff @(posedge marks_clk) marks_q <= {marks_q[2:0], ram_rdata[31]};

  wire key_open   = !clk && (start || key_back);
  wire value_open = !clk && value_back;

  always_latch if (key_open) key_q <= st_idle ? s_axis_tdata[31:16] : key;
  always_latch if (value_open) value_q <= ram_rdata[15:0];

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
