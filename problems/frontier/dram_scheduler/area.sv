// One short queue holds the lines of both directions. It is a shift register with a clock gate on each stage, so an
// entry's position is its age, and there is no age matrix. Batches of reads and writes are formed at the AXI port.
// Reads and responses are put in order before they leave the queue, so one small FIFO returns both, without tickets.
// The price: an address can wait for a whole batch of the other direction, and the floors are met with little to spare.
module dram_scheduler #(
  parameter int RBUF_WORDS = 24,
  parameter int T_CL       = 6,
  parameter int T_CWL      = 4,
  parameter int T_RCD      = 5,
  parameter int T_RP       = 6,
  parameter int T_RAS      = 12,
  parameter int T_RTP      = 3,
  parameter int T_WR       = 6,
  parameter int T_CCD_L    = 6,
  parameter int T_RRD_S    = 3,
  parameter int T_RRD_L    = 5,
  parameter int T_FAW      = 18,
  parameter int T_WTR_S    = 2,
  parameter int T_WTR_L    = 5,
  parameter int T_RFC      = 20,
  parameter int T_REFI     = 200
) (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axi_arvalid,
  output logic        s_axi_arready,
  input  logic [1:0]  s_axi_arid,
  input  logic [17:0] s_axi_araddr,
  input  logic [3:0]  s_axi_arlen,
  output logic        s_axi_rvalid,
  input  logic        s_axi_rready,
  output logic [1:0]  s_axi_rid,
  output logic        s_axi_rlast,
  input  logic        s_axi_awvalid,
  output logic        s_axi_awready,
  input  logic [1:0]  s_axi_awid,
  input  logic [17:0] s_axi_awaddr,
  input  logic [3:0]  s_axi_awlen,
  input  logic        s_axi_wvalid,
  output logic        s_axi_wready,
  input  logic        s_axi_wlast,
  output logic        s_axi_bvalid,
  input  logic        s_axi_bready,
  output logic [1:0]  s_axi_bid,
  output logic [2:0]  dram_cmd,
  output logic [2:0]  dram_bank,
  output logic [6:0]  dram_row,
  output logic [3:0]  dram_column,
  output logic [4:0]  wbuf_waddr,
  output logic        wbuf_re,
  output logic [4:0]  wbuf_raddr,
  output logic        rbuf_we,
  output logic [4:0]  rbuf_waddr,
  output logic        rbuf_re,
  output logic [4:0]  rbuf_raddr
);
  localparam logic [2:0] NOP = 3'd0, ACT = 3'd1, PRE = 3'd2, RD = 3'd3, WR = 3'd4, REF = 3'd5;

  // A slow DRAM needs a longer queue, and more care in choosing from it. A tick is 16 cycles.
  localparam bit          SLOW       = T_RCD > 6;
  localparam int          N          = SLOW ? 11 : 10;       // entries: 0 is the youngest
  localparam int          SLOTS      = SLOW ? 8 : 5;         // lines of the read buffer that are used
  localparam int          BATCH      = SLOW ? 10 : 9;        // ticks for which one direction may keep the port
  localparam int          BATCH_LATE = SLOW ? 3 : 4;
  localparam int          BATCH_IDLE = SLOW ? 1 : 7;         // where the count stands while there is no rival
  localparam int          PATIENCE   = SLOW ? 5 : 4;         // ticks before only the oldest entry is served
  localparam logic [13:0] COMPARED   = SLOW ? '1 : 14'h000f;  // the bits of a line that the hazard check sees

  function automatic logic [N-1:0] behind(input logic [N-1:0] bits);  // the entries younger than one of `bits`
    behind = bits >> 1;
    for (int i = N - 3; i >= 0; i--) behind[i] = behind[i] | behind[i+1];
  endfunction

  function automatic logic [N-1:0] oldest_of(input logic [N-1:0] bits);
    oldest_of = bits & ~behind(bits);
  endfunction

  function automatic logic [N-1:0] prefer(input logic [N-1:0] bits, input logic [N-1:0] better);
    prefer = SLOW && |(bits & better) ? bits & better : bits;
  endfunction

  function automatic logic [2:0] lowest(input logic [7:0] bits);
    lowest = bits[0] ? 3'd0 : bits[1] ? 3'd1 : bits[2] ? 3'd2 : bits[3] ? 3'd3
           : bits[4] ? 3'd4 : bits[5] ? 3'd5 : bits[6] ? 3'd6 : 3'd7;
  endfunction

  function automatic logic [3:0] after(input logic [3:0] pointer);  // a lap bit and a slot
    after = pointer[2:0] == 3'(SLOTS - 1) ? {!pointer[3], 3'd0} : {pointer[3], pointer[2:0] + 3'd1};
  endfunction

  // An entry is pending until its RD or WR. A write that overtakes one of its own ID then stays, as `sent`, to keep
  // its place among the responses.
  wire [N-1:0] pending, unfilled, sent, writes, hits, hazards;
  wire [N-1:0] valid  = pending | sent;
  wire [N-1:0] oldest = oldest_of(valid);

  // ---------------------------------------------------------------- The refresh interval
  logic [$clog2(T_REFI)-1:0] interval_q;

  wire falls_due = (interval_q & (T_REFI - 1)) == T_REFI - 1;
  wire tick      = &interval_q[3:0];
  wire closing   = interval_q >= T_REFI - 96;  // time enough to close and refresh all eight banks

  always_ff @(posedge clk) interval_q <= rst || falls_due ? '0 : interval_q + 1'b1;

  // ---------------------------------------------------------------- Bursts to lines
  logic        turn_q, busy_q, write_q, seen_q, one_row_q, added_hit_q;
  logic [3:0]  batch_q;  // 0 until the first address of a turn is taken, then in ticks
  logic [1:0]  id_q, first_q, last_q;
  logic [2:0]  more_q;   // lines after the present one
  logic [13:0] line_q;
  wire         burst_clk, line_clk, batch_clk;

  wire        offered = turn_q ? s_axi_awvalid : s_axi_arvalid;
  wire        rival   = turn_q ? s_axi_arvalid : s_axi_awvalid;
  wire [17:0] address = turn_q ? s_axi_awaddr : s_axi_araddr;
  wire [3:0]  length  = turn_q ? s_axi_awlen : s_axi_arlen;
  wire [4:0]  span    = 5'(length) + 5'(address[3:2]);
  wire [2:0]  bank    = {line_q[6:5], line_q[0]};

  // A read waits here while a write to what may be its line is pending.
  wire ends   = more_q == 3'd0;
  wire adds   = busy_q && !(&valid) && (write_q || !(|hazards));
  wire late   = batch_q >= 4'(BATCH_LATE);
  wire over   = batch_q >= 4'(BATCH);
  wire vacant = !busy_q || (SLOW && adds && ends && (!late || over || batch_q == 4'(BATCH_IDLE)));
  wire takes  = vacant && offered;

  // Late in a batch, a long burst behind row misses could keep the rival waiting too long.
  wire yields = !offered || over || (late && |length[3:2] && |(pending & ~hits));
  wire turns  = rival ? yields : turn_q && !offered;

  assign s_axi_arready = vacant && !turn_q;
  assign s_axi_awready = vacant && turn_q;

  dram_scheduler_gate burst_gate (.clk, .enable(takes), .gated(burst_clk));
  dram_scheduler_gate line_gate (.clk, .enable(takes || adds), .gated(line_clk));
  dram_scheduler_gate batch_gate (
    .clk, .enable(rst || turns || !rival || (batch_q == 4'd0 ? takes : tick)), .gated(batch_clk)
  );

  always_ff @(posedge burst_clk) begin
    write_q      <= turn_q;
    id_q         <= turn_q ? s_axi_awid : s_axi_arid;
    last_q       <= span[1:0];
    line_q[13:8] <= address[17:12];
  end

  always_ff @(posedge line_clk) begin
    line_q[7:0] <= (SLOW ? takes : !busy_q) ? address[11:4] : line_q[7:0] + 8'(!ends);
    first_q     <= (SLOW ? takes : !busy_q) ? address[3:2] : 2'd0;
    more_q      <= (SLOW ? takes : !busy_q) ? span[4:2] : more_q - 3'd1;
  end

  always_ff @(posedge batch_clk) begin
    turn_q  <= !rst && turn_q != turns;
    batch_q <= rst || turns ? 4'd0 : rival ? batch_q + 4'd1 : 4'(BATCH_IDLE);
  end

  always_ff @(posedge clk) busy_q <= !rst && (takes || (busy_q && !(adds && ends)));

  // ---------------------------------------------------------------- The queue
  logic [6:0]  last_row_q;   // these describe the last ACT, PRE or REF
  logic [2:0]  last_bank_q;
  logic        last_opened_q;
  wire [7:0]   is_open, has_hit, is_busy, has_miss, has_several, may_access, may_change;
  wire [6:0]   open_row [8];
  wire [2:0]   fill_slot;
  wire [N-1:0] first_of_id, accessible, changeable, in_busy_bank, in_contested_bank, chosen, row_chosen;
  wire         line_full;
  wire [3:0]   bus_ready;    // by direction and group

  wire [N-1:0] filling   = oldest_of(unfilled);
  wire [N-1:0] reads     = pending & ~writes;
  wire [N-1:0] past_read = behind(reads);
  wire [N-1:0] filled    = filling & {N{line_full}};

  // A pending entry's flag says that it lacks data, and any other entry's that it was sent.
  wire [N-1:0] pending_d = pending & ~chosen;
  wire [N-1:0] flag_d    = (unfilled & ~filled) | (sent & ~chosen) | (chosen & writes & ~first_of_id);

  for (genvar i = 0; i < N; i++) begin : entry
    logic [13:0] line;
    logic [1:0]  id, first, last;
    logic [2:0]  slot;  // of the write buffer
    logic        write, is_end, pending_q, flag_q, hit_q;
    wire         shift_clk, state_clk, shifts, hit_in, pending_in, flag_in;
    wire [2:0]   slot_in;
    wire [21:0]  fields_in;
    wire [21:0]  fields   = {line, id, first, last, write, is_end};
    wire [2:0]   own_bank = {line[6:5], line[0]};
    wire [7:0]   in_bank  = {8{pending_q}} & (8'd1 << own_bank);
    wire         hit_d    = own_bank == last_bank_q ? last_opened_q && line[13:7] == last_row_q : hit_q;

    // A new line pushes the entries along as far as the first gap.
    if (i == 0) begin : youngest
      assign shifts     = adds;
      assign fields_in  = {line_q, id_q, first_q, last_q | {2{!ends}}, write_q, ends};
      assign slot_in    = fill_slot;
      assign hit_in     = is_open[bank] && open_row[bank] == line_q[13:7];
      assign pending_in = 1'b1;
      assign flag_in    = write_q;
    end else begin : others
      assign shifts     = adds && &valid[i-1:0];
      assign fields_in  = entry[i-1].fields;
      assign slot_in    = shifts && !unfilled[i-1] ? entry[i-1].slot : fill_slot;
      assign hit_in     = entry[i-1].hit_d;
      assign pending_in = pending_d[i-1];
      assign flag_in    = flag_d[i-1];
    end

    dram_scheduler_gate shift_gate (.clk, .enable(shifts), .gated(shift_clk));
    dram_scheduler_gate state_gate (.clk, .enable(shifts || filled[i] || chosen[i] || rst), .gated(state_clk));

    always_ff @(posedge shift_clk) {line, id, first, last, write, is_end} <= fields_in;
    always_ff @(posedge clk) hit_q <= shifts ? hit_in : hit_d;
    always_ff @(posedge state_clk) begin
      slot      <= slot_in;
      pending_q <= !rst && (shifts ? pending_in : pending_d[i]);
      flag_q    <= !rst && (shifts ? flag_in : flag_d[i]);
    end

    // Each of these gathers this entry and the older ones. A write waits for all older reads, so one chain of IDs
    // serves the writes as far as the oldest read, and starts again there for the reads.
    wire [3:0]  older_ids, ids, older_missing_ids;
    wire [7:0]  older_banks, hit_banks, miss_banks, crowded_banks;
    wire [17:0] column_pick;
    wire [9:0]  row_pick;
    wire [1:0]  fill_pick;
    wire [3:0]  own_id     = {4{reads[i] || (valid[i] && !past_read[i])}} & (4'd1 << id);
    // In a slow DRAM, a hit that cannot go yet keeps its bank open only if it is that bank's oldest entry.
    wire        held_up    = write ? flag_q || past_read[i] : |(older_missing_ids & own_id);
    wire [7:0]  own_hit    = in_bank & {8{hit_q}} & ~(older_banks & {8{SLOW && held_up}});
    wire [7:0]  own_miss   = in_bank & {8{!hit_q}};
    wire [17:0] own_column = {18{chosen[i]}} & {own_bank, line[4:1], slot, fields[7:0]};
    wire [9:0]  own_row    = {10{row_chosen[i]}} & {own_bank, line[13:7]};
    wire [1:0]  own_fill   = {2{filling[i]}} & first;

    wire [7:0]  busy_banks  = older_banks | in_bank;
    wire [3:0]  missing_ids = older_missing_ids | (own_id & {4{reads[i] && !hit_q}});

    if (i == N - 1) begin : top
      assign older_ids         = 4'd0;
      assign older_missing_ids = 4'd0;
      assign older_banks       = 8'd0;
      assign hit_banks         = own_hit;
      assign miss_banks        = own_miss;
      assign crowded_banks     = 8'd0;
      assign column_pick       = own_column;
      assign row_pick          = own_row;
      assign fill_pick         = own_fill;
    end else begin : chain
      assign older_ids         = entry[i+1].ids & {4{past_read[i] || !reads[i]}};
      assign older_missing_ids = entry[i+1].missing_ids;
      assign older_banks       = entry[i+1].busy_banks;
      assign hit_banks         = entry[i+1].hit_banks | own_hit;
      assign miss_banks        = entry[i+1].miss_banks | own_miss;
      assign crowded_banks     = entry[i+1].crowded_banks | (older_banks & in_bank);
      assign column_pick       = entry[i+1].column_pick | own_column;
      assign row_pick          = entry[i+1].row_pick | own_row;
      assign fill_pick         = entry[i+1].fill_pick | own_fill;
    end

    assign ids                  = older_ids | own_id;
    assign pending[i]           = pending_q;
    assign unfilled[i]          = pending_q && flag_q;
    assign sent[i]              = !pending_q && flag_q;
    assign writes[i]            = write;
    assign hits[i]              = hit_q;
    assign hazards[i]           = pending_q && write && ((line ^ line_q) & COMPARED) == 14'd0;
    assign first_of_id[i]       = !(|(older_ids & (4'd1 << id)));
    assign accessible[i]        = |(in_bank & may_access) && bus_ready[{write, line[0]}];
    assign changeable[i]        = |(in_bank & may_change);
    assign in_busy_bank[i]      = |(in_bank & has_several);
    assign in_contested_bank[i] = |(in_bank & has_miss);
  end

  assign is_busy     = entry[0].busy_banks;
  assign has_hit     = entry[0].hit_banks;
  assign has_miss    = entry[0].miss_banks;
  assign has_several = entry[0].crowded_banks;

  // ---------------------------------------------------------------- Choosing a command
  logic [3:0] tail_q, arrival_q, head_q;  // of the return FIFO
  logic [2:0] waited_q;
  logic       swapped_q, stuck_q;
  wire  [7:0] must_refresh, may_refresh, may_prepare;
  wire  [2:0] column_bank, row_bank, picked_slot;
  wire  [1:0] picked_id, picked_first, picked_last;
  wire  [6:0] picked_row;
  wire        picked_write, picked_end, waited_clk;

  wire [3:0] second_tail  = after(tail_q);
  wire       room         = (tail_q ^ head_q) != 4'b1000;
  wire       room_for_two = room && (second_tail ^ head_q) != 4'b1000;
  wire       overdue      = waited_q >= 3'(PATIENCE);
  wire       urgent       = overdue || stuck_q;

  // Reads of one ID go in order, except that the second oldest entry may swap with the oldest, which then goes next.
  wire [N-1:0] in_order  = (pending & hits & ((writes & ~past_read) | (~writes & first_of_id))) | (sent & first_of_id);
  wire         may_swap  = room_for_two && |(oldest & reads & hits);
  wire [N-1:0] swapper   = oldest_of(valid & ~oldest) & reads & hits & {N{may_swap}};
  wire [N-1:0] allowed   = {N{room}} & (urgent || swapped_q ? oldest : '1);
  wire [N-1:0] columns   = (in_order | swapper) & (sent | (accessible & ~unfilled)) & allowed;
  wire [N-1:0] rows      = changeable & ~hits & (urgent ? oldest : '1);

  assign chosen     = oldest_of(prefer(columns, in_contested_bank));
  assign row_chosen = oldest_of(prefer(rows, in_busy_bank));
  assign {row_bank, picked_row} = entry[0].row_pick;
  assign {column_bank, dram_column, picked_slot, picked_id, picked_first, picked_last, picked_write, picked_end}
       = entry[0].column_pick;

  wire       serves     = |columns;
  wire       accesses   = |(chosen & pending);
  wire       swaps      = |(chosen & reads & ~first_of_id);
  wire       returns    = |(chosen & (reads | first_of_id));
  wire       for_entry  = |rows && !(|must_refresh);
  wire       refreshes  = !for_entry && (|must_refresh || |may_refresh);
  wire [7:0] chores     = |must_refresh ? must_refresh : |may_refresh ? may_refresh : may_prepare;
  wire       changes    = !serves && (|rows || |must_refresh || |may_refresh || |may_prepare);
  wire [2:0] changed    = for_entry ? row_bank : lowest(chores);
  wire       opens      = changes && !is_open[changed];
  wire       activates  = opens && !refreshes;
  wire       issues_wr  = accesses && picked_write;

  assign dram_cmd  = accesses ? (picked_write ? WR : RD) : !changes ? NOP : !opens ? PRE : refreshes ? REF : ACT;
  assign dram_bank = serves ? column_bank : changed;
  assign dram_row  = |rows ? picked_row : line_q[13:7];

  wire progress = !(|valid) || (|(chosen & oldest) && picked_end);
  wire change_clk, add_clk;

  dram_scheduler_gate waited_gate (.clk, .enable(progress || (tick && !overdue)), .gated(waited_clk));
  dram_scheduler_gate change_gate (.clk, .enable(changes || rst), .gated(change_clk));
  dram_scheduler_gate add_gate (.clk, .enable(adds || rst), .gated(add_clk));

  always_ff @(posedge waited_clk) waited_q <= progress ? 3'd0 : waited_q + 3'd1;

  // Stuck: every bank in demand is held open by hits, and all of those wait for a miss.
  always_ff @(posedge clk) stuck_q <= |valid && !(|in_order) && !(|(is_busy & ~has_hit));

  always_ff @(posedge change_clk) begin
    last_row_q    <= dram_row;
    last_bank_q   <= changed;
    last_opened_q <= activates && !rst;
  end

  always_ff @(posedge add_clk) begin
    seen_q      <= !rst;
    added_hit_q <= !rst && entry[0].hit_in;
    one_row_q     <= !rst && seen_q && line_q[13:7] == entry[0].line[13:7];
  end

  // ---------------------------------------------------------------- Limits between banks
  localparam int LONGEST = T_CWL + 4 + T_WTR_L;

  logic [T_FAW-2:0]           opened_q;  // the recent cycles with an ACT or REF
  logic [2:0]                 in_window_q;
  logic [$clog2(LONGEST)-1:0] since_q;   // cycles since the last RD or WR, less one
  logic                       opened_group_q, accessed_group_q, wrote_q;
  wire  [1:0]                 may_open;

  for (genvar g = 0; g < 2; g++) begin : groups
    wire same = accessed_group_q == 1'(g);
    wire gap  = same ? since_q >= T_CCD_L - 1 : since_q >= 3;
    wire turn = same ? since_q >= T_CWL + 3 + T_WTR_L : since_q >= T_CWL + 3 + T_WTR_S;

    assign bus_ready[g]     = wrote_q ? turn : gap;
    assign bus_ready[2 + g] = wrote_q ? gap : since_q >= T_CL + 5 - T_CWL;
    assign may_open[g]      = !in_window_q[2] && !(|opened_q[T_RRD_S-2:0])
                           && !(opened_group_q == 1'(g) && |opened_q[T_RRD_L-2:0]);
  end

  wire access_clk, since_clk, window_clk;

  dram_scheduler_gate since_gate (.clk, .enable(accesses || rst || since_q < LONGEST - 1), .gated(since_clk));
  dram_scheduler_gate window_gate (.clk, .enable(rst || opens != opened_q[T_FAW-2]), .gated(window_clk));
  dram_scheduler_gate access_gate (.clk, .enable(accesses || rst), .gated(access_clk));

  always_ff @(posedge access_clk) begin
    accessed_group_q <= column_bank[0];
    wrote_q          <= picked_write;
  end

  always_ff @(posedge since_clk) since_q <= rst ? '1 : accesses ? '0 : since_q + 1'b1;
  always_ff @(posedge window_clk) in_window_q <= rst ? 3'd0 : in_window_q + (opened_q[T_FAW-2] ? 3'd7 : 3'd1);

  always_ff @(posedge clk) begin
    opened_q <= rst ? '0 : {opened_q[T_FAW-3:0], opens};
    if (opens) opened_group_q <= changed[0];
  end

  // ---------------------------------------------------------------- Banks
  // A stream refreshes ahead of time, which costs it nothing. Other traffic lives on that credit.
  wire              sparse         = valid == oldest;
  wire signed [2:0] tolerated_debt = one_row_q ? (sparse ? 3'sd3 : -3'sd3) : sparse != SLOW ? 3'sd1 : 3'sd3;
  wire              row_awaited    = |(is_busy & ~is_open);

  // What the addressed bank must wait before its next ACT, PRE or REF.
  wire [4:0] row_gap = rst ? 5'd0
                     : serves ? (picked_write ? 5'(T_CWL + 3 + T_WR) : 5'(T_RTP - 1))
                     : !opens ? 5'(T_RP - 1) : refreshes ? 5'(T_RFC - 1) : 5'(T_RAS - 1);

  for (genvar b = 0; b < 8; b++) begin : banks
    logic              open_q, usable_q;
    logic [4:0]        left_q;
    logic [6:0]        row_q;
    logic signed [2:0] debt_q;
    wire               timer_clk, debt_clk, row_clk;

    wire is_changed  = rst || (changes && dram_bank == 3'(b));
    wire is_accessed = accesses && dram_bank == 3'(b);
    wire rested      = left_q == 5'd0;
    wire restarts    = is_changed || (is_accessed && (picked_write || left_q < 5'(T_RTP)));
    wire refreshed   = is_changed && refreshes && !open_q;
    wire forced      = debt_q == 3'sd3 && closing;
    wire may_turn    = rested && (open_q || may_open[b%2]);
    wire spare       = may_turn && !is_busy[b];

    assign is_open[b]      = open_q;
    assign open_row[b]     = row_q;
    assign may_access[b]   = usable_q && !forced;
    assign may_change[b]   = may_turn && !forced && (urgent || !has_hit[b]);
    assign must_refresh[b] = may_turn && forced;
    assign may_refresh[b]  = spare && debt_q > tolerated_debt && (open_q || !row_awaited);
    // Scattered traffic will want another row. Sparse traffic in one row will want that row here too.
    assign may_prepare[b]  = spare && (open_q ? !one_row_q && !(SLOW && added_hit_q) : one_row_q && sparse);

    dram_scheduler_gate timer_gate (.clk, .enable(!rested || is_changed || is_accessed), .gated(timer_clk));
    dram_scheduler_gate debt_gate (.clk, .enable(rst || falls_due != refreshed), .gated(debt_clk));
    dram_scheduler_gate row_gate (.clk, .enable(is_changed), .gated(row_clk));

    always_ff @(posedge timer_clk) begin
      left_q   <= restarts ? row_gap : left_q - 5'd1;
      usable_q <= open_q && !is_changed && (usable_q || left_q == 5'(T_RAS - T_RCD + 1));
    end

    always_ff @(posedge debt_clk) debt_q <= rst ? 3'sd0 : debt_q + (falls_due ? 3'sd1 : -3'sd1);

    always_latch if (row_clk) {open_q, row_q} = {last_opened_q, last_row_q};
  end

  // ---------------------------------------------------------------- Write data
  localparam int STAGES = (T_CWL + 1) / 4;  // before the last, each holding a WR for up to four cycles

  logic [T_CWL-3:0] wrote_at_q;
  logic [7:0]       slot_used_q;
  logic [2:0]       fill_slot_q, send_slot_q;
  logic [1:0]       fill_offset_q, send_word_q, send_first_q, send_last_q;
  logic             sending_q;
  wire              fill_clk, send_clk, used_clk;

  wire       fills     = s_axi_wvalid && s_axi_wready;
  wire [1:0] fill_word = entry[0].fill_pick + fill_offset_q;
  wire       frees     = send_word_q == 2'd2;

  assign fill_slot    = fill_offset_q == 2'd0 ? lowest(~slot_used_q) : fill_slot_q;
  assign line_full    = fills && (s_axi_wlast || fill_word == 2'd3);
  assign s_axi_wready = |unfilled && !(&slot_used_q);
  assign wbuf_waddr   = {fill_slot, fill_word};
  assign wbuf_re      = sending_q && send_word_q >= send_first_q && send_word_q <= send_last_q;
  assign wbuf_raddr   = {send_slot_q, send_word_q};

  for (genvar s = 0; s < STAGES; s++) begin : stage
    logic [6:0] job_q;
    if (s == 0) begin : start
      always_ff @(posedge access_clk) job_q <= {picked_slot, picked_first, picked_last};
    end else begin : further
      always_ff @(posedge clk) if (wrote_at_q[4*s-1]) job_q <= stage[s-1].job_q;
    end
  end

  dram_scheduler_gate fill_gate (.clk, .enable(fills || rst), .gated(fill_clk));
  dram_scheduler_gate send_gate (.clk, .enable(wrote_at_q[T_CWL-3]), .gated(send_clk));
  dram_scheduler_gate used_gate (.clk, .enable(line_full || frees || rst), .gated(used_clk));

  always_ff @(posedge fill_clk) begin
    fill_slot_q   <= fill_slot;
    fill_offset_q <= rst || line_full ? 2'd0 : fill_offset_q + 2'd1;
  end

  always_ff @(posedge send_clk) {send_slot_q, send_first_q, send_last_q} <= stage[STAGES-1].job_q;

  // A slot may be written again at the edge that reads its last word.
  always_ff @(posedge used_clk) begin
    slot_used_q <= rst ? 8'd0 : (slot_used_q | ({8{line_full}} & 8'd1 << fill_slot))
                              & ~({8{frees}} & 8'd1 << send_slot_q);
  end

  always_ff @(posedge clk) begin
    wrote_at_q  <= rst ? '0 : {wrote_at_q[T_CWL-4:0], issues_wr};
    sending_q   <= !rst && (wrote_at_q[T_CWL-3] || (sending_q && send_word_q != 2'd3));
    send_word_q <= rst ? 2'd0 : send_word_q + 2'(sending_q);
  end

  // ---------------------------------------------------------------- Read data and responses
  // A slot of the FIFO is a line of the read buffer. It may leave T_CL + 1 cycles after its command, and by then
  // the DRAM has also taken a write's data. Each cycle's event is 0: none, 1: a write, 2: a read, 3: a swapped read.
  logic [2*T_CL-1:0] events_q;
  logic [2:0]        store_slot_q;
  logic [1:0]        store_word_q, out_word_q, out_id_q;
  logic              swap_arrived_q;
  wire  [7:0]        slots [8];
  wire               tail_clk, arrival_clk, head_clk, out_clk;

  wire [1:0] arriving       = events_q[2*T_CL-1-:2];
  wire [3:0] second_arrival = after(arrival_q);
  wire [2:0] claimed        = swaps ? second_tail[2:0] : tail_q[2:0];
  wire [2:0] arriving_slot  = &arriving ? second_arrival[2:0] : arrival_q[2:0];

  for (genvar s = 0; s < 8; s++) begin : fifo
    if (s < SLOTS) begin : used
      logic [7:0] slot_q;
      wire        slot_clk;

      dram_scheduler_gate gate (.clk, .enable(returns && claimed == 3'(s)), .gated(slot_clk));
      always_ff @(posedge slot_clk) slot_q <= entry[0].column_pick[7:0];
      assign slots[s] = slot_q;
    end else begin : unused
      assign slots[s] = slots[SLOTS-1];
    end
  end

  wire [1:0] head_id, head_first, head_last;
  wire       head_write, head_end;

  assign {head_id, head_first, head_last, head_write, head_end} = slots[head_q[2:0]];

  // A read steps through all four words, wanted or not, so that it cannot get ahead of the DRAM.
  wire out_free = !(s_axi_rvalid && !s_axi_rready) && !(s_axi_bvalid && !s_axi_bready);
  wire steps    = out_free && head_q != arrival_q;
  wire leaves   = steps && (head_write || out_word_q == 2'd3);

  assign rbuf_we    = arriving[1] || store_word_q != 2'd0;
  assign rbuf_waddr = {arriving[1] ? arriving_slot : store_slot_q, store_word_q};
  assign rbuf_re    = steps && !head_write && out_word_q >= head_first && out_word_q <= head_last;
  assign rbuf_raddr = {head_q[2:0], out_word_q};
  assign s_axi_rid  = out_id_q;
  assign s_axi_bid  = out_id_q;

  dram_scheduler_gate tail_gate (.clk, .enable(returns || rst), .gated(tail_clk));
  dram_scheduler_gate arrival_gate (.clk, .enable(|arriving || rst), .gated(arrival_clk));
  dram_scheduler_gate head_gate (.clk, .enable(leaves || rst), .gated(head_clk));
  dram_scheduler_gate out_gate (
    .clk, .enable(steps || (out_free && (s_axi_rvalid || s_axi_bvalid)) || rst), .gated(out_clk)
  );

  always_ff @(posedge tail_clk) begin
    swapped_q <= !rst && swaps;
    tail_q    <= rst ? 4'd0 : swaps ? tail_q : swapped_q ? after(second_tail) : second_tail;
  end

  always_ff @(posedge arrival_clk) begin
    swap_arrived_q <= !rst && &arriving;
    arrival_q      <= rst ? 4'd0 : &arriving ? arrival_q : swap_arrived_q ? after(second_arrival) : second_arrival;
    store_slot_q   <= rbuf_waddr[4:2];
  end

  always_ff @(posedge head_clk) head_q <= rst ? 4'd0 : after(head_q);

  always_ff @(posedge out_clk) begin
    s_axi_rvalid <= !rst && rbuf_re;
    s_axi_bvalid <= !rst && steps && head_write && head_end;
    s_axi_rlast  <= head_end && out_word_q == head_last;
    out_id_q     <= head_id;
    out_word_q   <= rst ? 2'd0 : out_word_q + 2'(steps && !head_write);
  end

  always_ff @(posedge clk) begin
    events_q     <= rst ? '0 : {events_q[2*T_CL-3:0], |(chosen & reads), swaps || (returns && picked_write)};
    store_word_q <= rst ? 2'd0 : store_word_q + 2'(rbuf_we);
  end
endmodule

module dram_scheduler_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
