// Cuts bursts into lines, which wait in one table. Each cycle serves a row hit of the present direction,
// or else refreshes, opens or closes a bank. A read takes its place in the buffer only with its command,
// and the last place is kept for the oldest read, so reordering cannot deadlock. What happens to idle
// banks depends on the recent traffic: whether it stays in one row, and whether it comes a line at a time.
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

  // The first W entries are writes, and the others are reads.
  localparam int N     = 22;
  localparam int W     = 10;
  localparam int SLOTS = RBUF_WORDS / 4;
  localparam logic [N-1:0] WRITES = N'((1 << W) - 1);
  localparam logic [N-1:0] READS  = ~WRITES;

  function automatic logic [N-1:0] lowest(input logic [N-1:0] bits);
    lowest = bits & -bits;
  endfunction

  function automatic logic several(input logic [N-1:0] bits);
    several = |(bits & (bits - 1'b1));
  endfunction

  // The candidates that are in `better`, or all of them if none is.
  function automatic logic [N-1:0] prefer(input logic [N-1:0] candidates, input logic [N-1:0] better);
    prefer = |(candidates & better) ? candidates & better : candidates;
  endfunction

  function automatic logic [4:0] index(input logic [N-1:0] one_hot);
    logic [31:0] bits;
    bits  = 32'(one_hot);
    index = {|(bits & 32'hffff0000), |(bits & 32'hff00ff00), |(bits & 32'hf0f0f0f0),
             |(bits & 32'hcccccccc), |(bits & 32'haaaaaaaa)};
  endfunction

  // ---------------------------------------------------------------- Bursts to lines
  logic [N-1:0] pending_q;  // entries that await their RD or WR
  logic [W-1:0] unfilled_q, unanswered_q;
  logic         write_is_older_q;

  logic        ar_busy, aw_busy, ar_ends, aw_ends, ar_covers, aw_covers;
  logic [1:0]  ar_id, aw_id, ar_first, aw_first, ar_last, aw_last;
  logic [13:0] ar_line, aw_line;

  // The younger burst may pass the older, but not with a line that the older has yet to enter.
  wire         read_passes  = aw_busy && write_is_older_q;
  wire         write_passes = ar_busy && !write_is_older_q;
  wire [N-1:0] read_room    = READS & ~pending_q;
  wire [N-1:0] write_room   = WRITES & ~N'(unanswered_q);
  wire         add_read     = ar_busy && |read_room && !(read_passes && aw_covers);
  wire         add_write    = aw_busy && |write_room && !(write_passes && ar_covers) && !add_read;
  wire [N-1:0] added        = lowest(add_read ? read_room : add_write ? write_room : '0);
  wire [13:0]  new_line     = add_read ? ar_line : aw_line;
  wire [2:0]   new_bank     = {new_line[6:5], new_line[0]};

  dram_scheduler_lines read_lines (
    .clk, .rst, .valid(s_axi_arvalid), .ready(s_axi_arready), .burst_id(s_axi_arid),
    .burst_word(s_axi_araddr[17:2]), .burst_len(s_axi_arlen), .busy(ar_busy), .next(add_read),
    .id(ar_id), .line(ar_line), .first(ar_first), .last(ar_last), .ends(ar_ends),
    .other_line(aw_line), .covers(ar_covers)
  );
  dram_scheduler_lines write_lines (
    .clk, .rst, .valid(s_axi_awvalid), .ready(s_axi_awready), .burst_id(s_axi_awid),
    .burst_word(s_axi_awaddr[17:2]), .burst_len(s_axi_awlen), .busy(aw_busy), .next(add_write),
    .id(aw_id), .line(aw_line), .first(aw_first), .last(aw_last), .ends(aw_ends),
    .other_line(ar_line), .covers(aw_covers)
  );

  always_ff @(posedge clk) begin
    if (s_axi_awvalid && s_axi_awready) write_is_older_q <= 1'b0;
    if (s_axi_arvalid && s_axi_arready) write_is_older_q <= 1'b1;
  end

  // ---------------------------------------------------------------- The table
  logic [6:0]   open_row [8];
  logic [4:0]   tickets_given [4];  // number the read lines of each ID
  logic [N-1:0] passed_q;           // entries that are younger than the other direction's present burst

  wire [13:0]  line   [N];
  wire [1:0]   id     [N];
  wire [1:0]   first  [N];
  wire [1:0]   last   [N];
  wire [4:0]   ticket [N];
  wire [N-1:0] ends, row_matches, same_line, unblocked, oldest, oldest_read, chosen;
  wire [N-1:0] requests, issued;
  wire [W-1:0] filling, answerable, answering;
  logic [W-1:0] sent_q;

  wire         activates   = dram_cmd == ACT;
  wire [6:0]   present_row = activates && dram_bank == new_bank ? dram_row : open_row[new_bank];
  wire [N-1:0] opposite    = add_read ? WRITES : READS;
  wire [N-1:0] behind_new  = passed_q & opposite;
  wire [N-1:0] passing     = (add_read ? read_passes : write_passes) ? added : '0;
  wire         burst_added = add_read ? ar_ends : add_write && aw_ends;

  for (genvar i = 0; i < N; i++) begin : entry
    logic [13:0] line_q;
    logic [1:0]  id_q, first_q, last_q;
    logic [4:0]  ticket_q;
    logic        ends_q, row_matches_q;

    // Each pair of entries keeps its order, and whether it shares a line, in the higher of the two.
    logic [N-1:0] older_q, shares_q;
    wire  [N-1:0] older, shares;
    wire  [2:0]   bank = {line_q[6:5], line_q[0]};

    for (genvar j = 0; j < N; j++) begin : pair
      if (j < i) begin : lower
        assign older[j]  = older_q[j];
        assign shares[j] = shares_q[j] && WRITES[j];
      end else if (j > i) begin : higher
        assign older[j]  = !entry[j].older_q[i];
        assign shares[j] = entry[j].shares_q[i] && WRITES[i];
      end else begin : itself
        assign older[j]  = 1'b0;
        assign shares[j] = 1'b0;
      end
    end

    always_ff @(posedge clk) begin
      if (activates && dram_bank == bank) row_matches_q <= dram_row == line_q[13:7];
      if (added[i]) begin
        line_q        <= new_line;
        id_q          <= READS[i] ? ar_id : aw_id;
        first_q       <= READS[i] ? ar_first : aw_first;
        last_q        <= READS[i] ? ar_last : aw_last;
        ends_q        <= READS[i] ? ar_ends : aw_ends;
        ticket_q      <= tickets_given[ar_id];
        row_matches_q <= present_row == new_line[13:7];
        older_q       <= ~behind_new;
        shares_q      <= same_line;
      end else if (add_read || add_write) begin
        older_q  <= behind_new[i] ? older_q | added : older_q & ~added;
        shares_q <= (shares_q & ~added) | (added & {N{same_line[i]}});
      end
    end

    assign line[i]        = line_q;
    assign id[i]          = id_q;
    assign first[i]       = first_q;
    assign last[i]        = last_q;
    assign ticket[i]      = READS[i] ? ticket_q : 5'd0;
    assign ends[i]        = ends_q;
    assign row_matches[i] = row_matches_q;
    assign same_line[i]   = line_q == new_line;

    wire [N-1:0] ahead = older & pending_q;
    assign unblocked[i]   = pending_q[i] && !(|(ahead & shares));
    assign oldest[i]      = pending_q[i] && !(|ahead);
    assign oldest_read[i] = READS[i] && pending_q[i] && !(|(ahead & READS));
    assign chosen[i]      = requests[i] && !(|(older & requests));

    if (i < W) begin : write
      wire [W-1:0] same_id;
      for (genvar j = 0; j < W; j++) begin : pair
        assign same_id[j] = id[j] == id_q;
      end
      assign filling[i]    = unfilled_q[i] && !(|(older[W-1:0] & unfilled_q));
      assign answerable[i] = sent_q[i] && ends_q && !(|(older[W-1:0] & unanswered_q & same_id));
      assign answering[i]  = answerable[i] && !(|(older[W-1:0] & answerable));
    end
  end

  always_ff @(posedge clk) begin
    pending_q <= (pending_q & ~issued) | added;
    passed_q  <= (passed_q & ~added & ~(burst_added ? opposite : '0)) | passing;
    if (activates) open_row[dram_bank] <= dram_row;
    if (add_read) tickets_given[ar_id] <= tickets_given[ar_id] + 5'd1;
    if (rst) begin
      pending_q <= '0;
      for (int i = 0; i < 4; i++) tickets_given[i] <= 5'd0;
    end
  end

  // ---------------------------------------------------------------- Direction and starvation
  logic [SLOTS-1:0] slot_used_q;
  logic             writing_q;
  logic [6:0]       waited_q;  // by the burst of the oldest entry
  logic [2:0]       batch_q;   // WRs since the last change of direction
  logic [2:0]       store_slot;

  // A short line can leave the read buffer while the DRAM still sends the words after it.
  wire [SLOTS-1:0] free_slots = ~slot_used_q & ~(rbuf_we ? SLOTS'(1) << store_slot : '0);
  wire [SLOTS-1:0] new_slot   = SLOTS'(lowest(N'(free_slots)));
  wire [N-1:0]     has_slot   = free_slots != new_slot ? READS : |free_slots ? oldest_read : '0;
  wire [N-1:0]     servable   = unblocked & (has_slot | (WRITES & ~N'(unfilled_q)));
  wire [N-1:0]     direction  = writing_q ? WRITES : READS;
  wire             overdue    = waited_q == 7'd88;
  wire [N-1:0]     starved    = overdue ? oldest & ~N'(unfilled_q) : '0;

  // With the read buffer nearly full and nothing leaving it, only the oldest read can help.
  wire         jammed = free_slots == new_slot && !s_axi_rvalid;
  wire [N-1:0] active = unblocked & (jammed ? WRITES | oldest_read : '1);

  wire [N-1:0] in_open_bank, in_busy_bank, in_contested_bank;
  wire [N-1:0] ready = servable & row_matches & in_open_bank;

  // A master with a single read in flight is probably waiting for it, so it interrupts a batch of writes.
  wire exhausted   = |servable && !(|(servable & direction));
  wire outpaced    = !(|(ready & direction)) && several(ready);
  wire batch_done  = batch_q == 3'd7;
  wire interrupted = writing_q && batch_done && |(ready & READS) && !several(pending_q & READS);
  wire turns       = exhausted || outpaced || interrupted;

  always_ff @(posedge clk) begin
    if (|starved) writing_q <= |(starved & WRITES);
    else if (turns) writing_q <= !writing_q;
    if (!writing_q) batch_q <= 3'd0;
    else if (dram_cmd == WR && !batch_done) batch_q <= batch_q + 3'd1;
    if (!overdue) waited_q <= waited_q + 7'd1;
    if (|(issued & oldest & ends) || !(|pending_q)) waited_q <= 7'd0;
    if (rst) writing_q <= 1'b0;
  end

  // ---------------------------------------------------------------- The kind of traffic
  logic [6:0] recent_row_q;
  logic [1:0] repeats_q;  // how often in succession that row has come again
  logic [3:0] queued_q;   // counts down from the last cycle with several lines pending

  wire one_row = repeats_q == 2'd3;
  wire sparse  = queued_q == 4'd0;

  // A stream refreshes ahead of time, which costs it nothing. Other traffic lives on that credit.
  wire signed [2:0] tolerated_debt = one_row && !sparse ? -3'sd3 : !one_row && sparse ? 3'sd2 : 3'sd1;

  always_ff @(posedge clk) begin
    if (|added) begin
      recent_row_q <= new_line[13:7];
      if (recent_row_q != new_line[13:7]) repeats_q <= 2'd0;
      else if (!one_row) repeats_q <= repeats_q + 2'd1;
    end
    if (several(pending_q)) queued_q <= 4'd15;
    else if (!sparse) queued_q <= queued_q - 4'd1;
    if (rst) begin
      recent_row_q <= 7'd0;
      repeats_q    <= 2'd0;
      queued_q     <= 4'd0;
    end
  end

  // ---------------------------------------------------------------- Banks
  logic [8:0] interval_q;
  logic [1:0] last_used_q;  // the pair of banks of the last RD or WR
  wire  [2:0] command, target;
  wire  [1:0] may_activate, may_access;
  wire  [7:0] is_open, is_busy, is_contested, must_refresh, may_refresh, may_prepare;

  wire refresh_falls_due = interval_q == 9'(T_REFI - 1);
  wire accesses          = command == RD || command == WR;
  wire opens             = command == ACT || command == REF;
  wire row_awaited       = |(active & ~in_open_bank);

  for (genvar i = 0; i < N; i++) begin : status
    assign in_open_bank[i]      = is_open[entry[i].bank];
    assign in_busy_bank[i]      = is_busy[entry[i].bank];
    assign in_contested_bank[i] = is_contested[entry[i].bank];
  end

  for (genvar b = 0; b < 8; b++) begin : banks
    logic        open_q, row_ready, column_ready;
    wire [N-1:0] members;
    logic signed [2:0] debt_q;

    for (genvar i = 0; i < N; i++) begin : member
      assign members[i] = entry[i].bank == 3'(b);
    end

    // The other direction may prepare a bank that the present one does not need.
    wire [N-1:0] users      = members & active;
    wire [N-1:0] contenders = |(members & starved) ? starved : prefer(users, direction);
    wire [N-1:0] hits       = open_q ? contenders & row_matches : '0;

    // All eight banks can still be closed and refreshed in the last 96 cycles of an interval.
    wire forced    = debt_q == 3'sd3 && interval_q >= 9'(T_REFI - 96);
    wire idle      = !(|(members & pending_q));
    wire spare     = idle && last_used_q != 2'(b / 2) && debt_q > tolerated_debt;
    wire may_turn  = row_ready && (open_q || may_activate[b%2]);
    wire addressed = target == 3'(b);

    wire [N-1:0] own_columns = column_ready && may_access[b%2] && !forced ? hits : '0;
    wire [N-1:0] own_rows    = may_turn && !(|hits) && !forced ? contenders : '0;
    wire [N-1:0] columns, rows;  // of this bank and the lower ones
    if (b == 0) begin : start
      assign columns = own_columns;
      assign rows    = own_rows;
    end else begin : chain
      assign columns = own_columns | banks[b-1].columns;
      assign rows    = own_rows | banks[b-1].rows;
    end

    assign is_open[b]      = open_q;
    assign is_busy[b]      = several(members & pending_q);
    assign is_contested[b] = |(users & ~row_matches);
    assign must_refresh[b] = may_turn && forced;
    assign may_refresh[b]  = may_turn && spare && (open_q || !row_awaited);

    // Scattered traffic will want another row. Sparse traffic in one row will want that row here too.
    assign may_prepare[b] = may_turn && idle && (open_q ? !one_row : one_row && sparse);

    wire [4:0] row_gap = command == ACT ? 5'(T_RAS - 1)
                       : command == PRE ? 5'(T_RP - 1)
                       : command == RD  ? 5'(T_RTP - 1)
                       : command == WR  ? 5'(T_CWL + 3 + T_WR)
                       : 5'(T_RFC - 1);

    dram_scheduler_timer row_timer (
      .clk, .rst, .start(addressed && command != NOP), .gap(row_gap), .done(row_ready)
    );
    dram_scheduler_timer column_timer (
      .clk, .rst, .start(addressed && command == ACT), .gap(5'(T_RCD - 1)), .done(column_ready)
    );

    always_ff @(posedge clk) begin
      if (addressed && command == ACT) open_q <= 1'b1;
      if (addressed && command == PRE) open_q <= 1'b0;
      debt_q <= debt_q + 3'(refresh_falls_due) - 3'(addressed && command == REF);
      if (rst) begin
        open_q <= 1'b0;
        debt_q <= 3'sd0;
      end
    end
  end

  // ---------------------------------------------------------------- Limits between banks
  logic [1:0] window_q;  // which of four timers the next ACT or REF takes
  wire  [3:0] window_over;

  for (genvar k = 0; k < 4; k++) begin : windows
    dram_scheduler_timer timer (
      .clk, .rst, .start(opens && window_q == 2'(k)), .gap(5'(T_FAW - 1)), .done(window_over[k])
    );
  end

  for (genvar g = 0; g < 2; g++) begin : groups
    logic activate_ready, read_ready, write_ready;

    wire       same         = target[0] == 1'(g);
    wire [4:0] activate_gap = same ? 5'(T_RRD_L - 1) : 5'(T_RRD_S - 1);
    wire [4:0] column_gap   = same ? 5'(T_CCD_L - 1) : 5'd3;
    wire [4:0] turn_gap     = same ? 5'(T_CWL + 3 + T_WTR_L) : 5'(T_CWL + 3 + T_WTR_S);
    wire [4:0] read_gap     = writing_q ? turn_gap : column_gap;
    wire [4:0] write_gap    = writing_q ? column_gap : 5'(T_CL + 5 - T_CWL);

    dram_scheduler_timer activate_timer (
      .clk, .rst, .start(opens), .gap(activate_gap), .done(activate_ready)
    );
    dram_scheduler_timer read_timer (.clk, .rst, .start(accesses), .gap(read_gap), .done(read_ready));
    dram_scheduler_timer write_timer (.clk, .rst, .start(accesses), .gap(write_gap), .done(write_ready));

    assign may_activate[g] = activate_ready && window_over[window_q];
    assign may_access[g]   = writing_q ? write_ready : read_ready;
  end

  // ---------------------------------------------------------------- The command
  wire [N-1:0] columns     = banks[7].columns & servable & direction;
  wire [N-1:0] rows        = banks[7].rows;
  wire         refreshes   = |must_refresh || |may_refresh;
  wire [7:0]   chores      = |must_refresh ? must_refresh : |may_refresh ? may_refresh : may_prepare;
  wire         does_chore  = !(|columns) && (|must_refresh || !(|rows));
  wire [4:0]   pick        = index(chosen);
  wire [13:0]  picked_line = line[pick];

  // Banks with more work to come go first. Among equals, the oldest entry is chosen.
  assign requests = |columns ? prefer(columns, in_contested_bank | oldest)
                             : prefer(rows, in_busy_bank | oldest);
  assign issued   = chosen & columns;
  assign target   = does_chore ? 3'(index(lowest(N'(chores)))) : {picked_line[6:5], picked_line[0]};
  assign command  = |columns                 ? (writing_q ? WR : RD)
                  : does_chore && !(|chores) ? NOP
                  : is_open[target]          ? PRE
                  : does_chore && refreshes  ? REF
                  : ACT;

  assign dram_cmd    = command;
  assign dram_bank   = target;
  assign dram_row    = does_chore ? recent_row_q : picked_line[13:7];
  assign dram_column = picked_line[4:1];

  always_ff @(posedge clk) begin
    interval_q <= refresh_falls_due ? 9'd0 : interval_q + 9'd1;
    if (opens) window_q <= window_q + 2'd1;
    if (accesses) last_used_q <= target[2:1];
    if (rst) begin
      interval_q  <= 9'd0;
      window_q    <= 2'd0;
      last_used_q <= 2'd0;
    end
  end

  // ---------------------------------------------------------------- Write data and responses
  logic [1:0] fill_offset_q, send_word;
  logic [2:0] buffer_line [W];  // where an entry's data is
  logic [2:0] fill_line_q;
  logic [7:0] line_used_q;
  logic [3:0] send_entry;
  logic       sending;

  wire [3:0]   fill_entry = 4'(index(N'(filling)));
  wire [2:0]   fill_line  = fill_offset_q == 2'd0 ? 3'(index(lowest(N'(8'(~line_used_q))))) : fill_line_q;
  wire [1:0]   fill_word  = first[fill_entry] + fill_offset_q;
  wire         fills      = s_axi_wvalid && s_axi_wready;
  wire         line_full  = fills && (s_axi_wlast || fill_word == 2'd3);
  wire         b_free     = !s_axi_bvalid || s_axi_bready;
  wire [2:0]   send_line  = buffer_line[send_entry];
  wire [W-1:0] now_sent   = sending && send_word == 2'd3 ? W'(1) << send_entry : '0;
  wire [W-1:0] retired    = (sent_q & ~ends[W-1:0]) | (b_free ? answering : '0);

  dram_scheduler_beats #(.DELAY(T_CWL - 2), .BITS(4)) write_beats (
    .clk, .rst, .start(command == WR), .start_slot(pick[3:0]),
    .busy(sending), .slot(send_entry), .word(send_word)
  );

  assign s_axi_wready = |unfilled_q && !(&line_used_q);
  assign wbuf_waddr   = {fill_line, fill_word};
  assign wbuf_re      = sending && send_word >= first[send_entry] && send_word <= last[send_entry];
  assign wbuf_raddr   = {send_line, send_word};

  always_ff @(posedge clk) begin
    unfilled_q   <= (unfilled_q & ~(line_full ? filling : '0)) | added[W-1:0];
    unanswered_q <= (unanswered_q & ~retired) | added[W-1:0];
    sent_q       <= (sent_q & ~retired) | now_sent;
    fill_line_q  <= fill_line;
    // A line of the buffer may be written again at the edge that reads its last word.
    if (sending && send_word == 2'd2) line_used_q[send_line] <= 1'b0;
    if (line_full) begin
      line_used_q[fill_line]  <= 1'b1;
      buffer_line[fill_entry] <= fill_line;
    end
    if (fills) fill_offset_q <= line_full ? 2'd0 : fill_offset_q + 2'd1;
    if (b_free) begin
      s_axi_bvalid <= |answering;
      s_axi_bid    <= id[index(N'(answering))];
    end
    if (rst) begin
      unfilled_q    <= '0;
      unanswered_q  <= '0;
      sent_q        <= '0;
      line_used_q   <= 8'd0;
      fill_offset_q <= 2'd0;
      s_axi_bvalid  <= 1'b0;
    end
  end

  // ---------------------------------------------------------------- Read data
  logic [1:0]       slot_id     [8];
  logic [1:0]       slot_first  [8];
  logic [1:0]       slot_last   [8];
  logic [4:0]       slot_ticket [8];
  logic [4:0]       tickets_served [4];
  logic [SLOTS-1:0] slot_ends_q, arrived_q;
  logic [2:0]       turn_q;
  logic [1:0]       store_word, out_offset_q;
  wire  [SLOTS-1:0] due;

  for (genvar s = 0; s < SLOTS; s++) begin : slots
    assign due[s] = arrived_q[s] && slot_ticket[s] == tickets_served[slot_id[s]];
  end

  // Lines take turns. One may start to leave as soon as its first word is in the buffer.
  wire [2:0]       claimed   = 3'(index(N'(new_slot)));
  wire [SLOTS-1:0] in_turn   = due >> turn_q << turn_q;
  wire [2:0]       out_slot  = 3'(index(lowest(N'(|in_turn ? in_turn : due))));
  wire [1:0]       out_word  = slot_first[out_slot] + out_offset_q;
  wire [1:0]       out_id    = slot_id[out_slot];
  wire             line_over = out_word == slot_last[out_slot];
  wire             r_free    = !s_axi_rvalid || s_axi_rready;

  dram_scheduler_beats #(.DELAY(T_CL - 1), .BITS(3)) read_beats (
    .clk, .rst, .start(command == RD), .start_slot(claimed),
    .busy(rbuf_we), .slot(store_slot), .word(store_word)
  );

  assign rbuf_waddr = {store_slot, store_word};
  assign rbuf_re    = r_free && |due;
  assign rbuf_raddr = {out_slot, out_word};

  always_ff @(posedge clk) begin
    if (rbuf_we && store_word == slot_first[store_slot]) arrived_q[store_slot] <= 1'b1;
    if (r_free) s_axi_rvalid <= |due;
    if (rbuf_re) begin
      s_axi_rid    <= out_id;
      s_axi_rlast  <= line_over && slot_ends_q[out_slot];
      out_offset_q <= line_over ? 2'd0 : out_offset_q + 2'd1;
      turn_q       <= out_slot + 3'(line_over);
      if (line_over) begin
        slot_used_q[out_slot]  <= 1'b0;
        arrived_q[out_slot]    <= 1'b0;
        tickets_served[out_id] <= tickets_served[out_id] + 5'd1;
      end
    end
    if (command == RD) begin
      slot_used_q[claimed] <= 1'b1;
      slot_id[claimed]     <= id[pick];
      slot_first[claimed]  <= first[pick];
      slot_last[claimed]   <= last[pick];
      slot_ticket[claimed] <= ticket[pick];
      slot_ends_q[claimed] <= ends[pick];
    end
    if (rst) begin
      s_axi_rvalid <= 1'b0;
      slot_used_q  <= '0;
      arrived_q    <= '0;
      out_offset_q <= 2'd0;
      turn_q       <= 3'd0;
      for (int i = 0; i < 4; i++) tickets_served[i] <= 5'd0;
    end
  end
endmodule

// Takes a burst, and presents its lines one at a time, each with its first and last word.
module dram_scheduler_lines (
  input  logic        clk,
  input  logic        rst,
  input  logic        valid,
  output logic        ready,
  input  logic [1:0]  burst_id,
  input  logic [15:0] burst_word,
  input  logic [3:0]  burst_len,
  output logic        busy,
  input  logic        next,
  output logic [1:0]  id,
  output logic [13:0] line,
  output logic [1:0]  first,
  output logic [1:0]  last,
  output logic        ends,
  input  logic [13:0] other_line,
  output logic        covers
);
  logic [2:0] more_q;  // lines after the present one
  logic [1:0] last_word_q;

  wire [13:0] distance = other_line - line;

  assign ends   = more_q == 3'd0;
  assign last   = ends ? last_word_q : 2'd3;
  assign ready  = !busy || (next && ends);
  assign covers = distance <= 14'(more_q);

  always_ff @(posedge clk) begin
    if (ready) begin
      busy                  <= valid;
      id                    <= burst_id;
      {line, first}         <= burst_word;
      {more_q, last_word_q} <= 5'(burst_len) + 5'(burst_word[1:0]);
    end else if (next) begin
      line   <= line + 14'd1;
      first  <= 2'd0;
      more_q <= more_q - 3'd1;
    end
    if (rst) busy <= 1'b0;
  end
endmodule

// Keeps `done` low for `gap` cycles after `start`, or longer if an earlier start asks for that.
module dram_scheduler_timer (
  input  logic       clk,
  input  logic       rst,
  input  logic       start,
  input  logic [4:0] gap,
  output logic       done
);
  logic [4:0] left_q;

  assign done = left_q == 5'd0;

  always_ff @(posedge clk) begin
    if (rst) left_q <= 5'd0;
    else if (start && gap >= left_q) left_q <= gap;
    else if (!done) left_q <= left_q - 5'd1;
  end
endmodule

// Counts the four words of a line, from DELAY + 1 cycles after its command is on the bus.
module dram_scheduler_beats #(
  parameter int DELAY = 4,
  parameter int BITS  = 3
) (
  input  logic            clk,
  input  logic            rst,
  input  logic            start,
  input  logic [BITS-1:0] start_slot,
  output logic            busy,
  output logic [BITS-1:0] slot,
  output logic [1:0]      word
);
  logic [DELAY-1:0]      starts_q;
  logic [BITS*DELAY-1:0] slots_q;

  always_ff @(posedge clk) begin
    starts_q <= {starts_q[DELAY-2:0], start};
    slots_q  <= {slots_q[BITS*(DELAY-1)-1:0], start_slot};
    if (busy) word <= word + 2'd1;
    if (word == 2'd3) busy <= 1'b0;
    if (starts_q[DELAY-1]) begin
      busy <= 1'b1;
      slot <= slots_q[BITS*DELAY-1-:BITS];
    end
    if (rst) begin
      starts_q <= '0;
      busy     <= 1'b0;
      word     <= 2'd0;
    end
  end
endmodule
