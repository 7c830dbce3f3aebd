// Predicts as area.sv does, but pipelines the update of an instruction's word through the RAM. The word
// keeps its last access as an unapplied event, so finding the new event and applying the old one run side by
// side. A second copy of that logic applies the new event a cycle later, for the engine. The engine starts
// before it knows whether it has work, and counts in shift registers. The price is about twice the area.
module data_prefetcher (
  input  logic         clk,
  input  logic         rst,
  input  logic         enable,
  input  logic [3:0]   limit,
  input  logic         flush,
  output logic         busy,
  input  logic         acc_valid,
  input  logic [6:0]   acc_pc,
  input  logic [15:0]  acc_line,
  input  logic         acc_hit,
  input  logic         fill_valid,
  input  logic [15:0]  fill_line,
  input  logic         fill_prefetch,
  output logic         probe_valid,
  output logic [15:0]  probe_line,
  input  logic         probe_hit,
  output logic         m_axi_arvalid,
  input  logic         m_axi_arready,
  output logic [21:0]  m_axi_araddr,
  output logic [7:0]   m_axi_arlen,
  output logic [2:0]   m_axi_arsize,
  output logic [1:0]   m_axi_arburst,
  output logic         ram_re,
  output logic [6:0]   ram_raddr,
  input  logic [143:0] ram_rdata,
  output logic         ram_we,
  output logic [6:0]   ram_waddr,
  output logic [143:0] ram_wdata
);
  // ---------------------------------------------------------------- The access, and the flush

  logic [6:0]  pc_q;
  logic [6:0]  sweep_q;    // an LFSR, which never reaches address 0; `pc_q` clears that word
  logic        swept_q;
  logic [10:0] page_q;
  logic [4:0]  offset_q;
  logic [2:0]  time_q;     // counts accesses
  logic        hit_q;
  logic        slow_q;     // the core pauses between hits
  logic        update_q;   // the access's word has just arrived
  logic        waiting_q;  // the access has not had its turn at the engine
  logic [3:0]  open_q;     // reads that are offered or wait for their fill
  logic        starts;

  wire clears = rst || flush;

  always_ff @(posedge clk) begin
    sweep_q   <= clears ? 7'd1 : {sweep_q[5:0], sweep_q[6] ^ sweep_q[5]};
    swept_q   <= !clears && (swept_q || sweep_q == 7'h40);
    busy      <= clears || busy && !(swept_q && open_q == 4'd0);
    pc_q      <= clears ? 7'd0 : busy ? sweep_q : acc_pc;
    update_q  <= acc_valid && !busy;
    waiting_q <= !busy && (acc_valid || waiting_q && !starts);
    time_q    <= busy ? 3'd0 : time_q + {2'd0, update_q};
    slow_q    <= !busy && (slow_q || acc_valid && hit_q && !waiting_q);
    hit_q     <= !busy && (acc_valid ? acc_hit : hit_q);
    if (acc_valid || rst) {page_q, offset_q} <= acc_line;
  end

  // ---------------------------------------------------------------- The instruction's word

  logic        valid;
  logic [10:0] page;
  logic [4:0]  last;
  logic [2:0]  stamp;                        // when it last ran
  logic [10:0] old_event, event_q;
  logic [76:0] old_state, state_d, state_q;  // before that event
  logic [4:0]  start, start_q;               // the first offset of the visit, before that event

  assign {valid, page, last, stamp, start, old_event, old_state} = ram_rdata[112:0];

  wire        steps   = valid && page == page_q;
  wire [4:0]  start_d = old_event[9] ? start : last;
  wire [4:0]  delta   = offset_q - last;
  wire [3:0]  lane    = offset_q[3:0] - start_d[3:0];
  wire [1:0]  size    = {delta[1] ^ (delta[2] || !delta[0]), !delta[0]};
  wire [10:0] event_d = {valid, steps, delta[4:2], size, lane};

  learner for_ram (.access(old_event), .state(old_state), .state_d);

  assign ram_re    = acc_valid;
  assign ram_raddr = acc_pc;
  assign ram_we    = busy || update_q;
  assign ram_waddr = pc_q;
  assign ram_wdata = {31'd0, !busy, page_q, offset_q, time_q, start_d, event_d, state_d};

  always_ff @(posedge clk) begin
    start_q <= start_d;
    event_q <= event_d;
    state_q <= state_d;
  end

  logic [76:0] learnt;
  logic        young, broken, sure, sparse, down;
  logic [2:0]  phase, known;
  logic [5:0]  deltas, total, left;
  logic [15:0] seen, previous, common;

  learner for_engine (.access(event_q), .state(state_q), .state_d(learnt));

  assign {young, broken, sure, sparse, down, phase, known, deltas, total, left, seen, previous,
          common} = learnt;

  // ---------------------------------------------------------------- The size of a batch

  logic [2:0] absence_q;
  logic       returned_q;
  logic [3:0] drift_q;
  logic [5:0] crowd_q;  // 8 times the mean number of accesses between two of one instruction

  wire [2:0] others = crowd_q[5:3];

  always_ff @(posedge clk) begin
    absence_q  <= time_q + ~stamp;
    returned_q <= update_q && valid;
    drift_q    <= returned_q ? {1'b0, absence_q} - {1'b0, others} : 4'd0;
    crowd_q    <= busy ? 6'd28 : crowd_q + {{2{drift_q[3]}}, drift_q};
  end

  wire alone  = others == 3'd0;
  wire few    = others < 3'd2;
  wire many   = others > 3'd2;
  wire stream = event_q[9] && young && !sparse;

  // The instructions that take turns share 16 lines. Each bit stands for one line of a batch.
  wire [14:0] march_room = {{8{alone}}, {3{few}}, few || !many && (hit_q || !slow_q),
                            !many || !others[2] && !hit_q, 2'b11};
  wire [14:0] scan_room  = {{11{few}}, !many, {2{!others[2]}}, 1'b1};

  // ---------------------------------------------------------------- The engine

  logic        running_q;
  logic        probed_q;     // `line_q` is a candidate, and has just been probed
  logic        outside_q;    // ... but has left the page
  logic        tentative_q;  // after a hit, a batch is given up if its first line is present
  logic [10:0] batch_page_q;
  logic [4:0]  line_q;
  logic [15:0] offered_q;

  logic        intact_q, confident_q;
  logic        stream_q;     // a first visit, whose length is unknown: at most four lines
  logic        tail_q;       // a miss past the expected end reads one line
  logic        shy_q;        // a miss in a crowd stops one step short of that end
  logic        down_q;
  logic [4:0]  march_q;      // mirrored if it falls, so that it only ever rises
  logic [5:0]  deltas_q;     // the next is the lowest
  logic [5:0]  left_q;
  logic [14:0] march_room_q;

  logic        scans_q;
  logic [4:0]  scan_q;       // goes up to lane 7, and then on from lane -8
  logic [14:0] lanes_q;      // a bit for each lane that is still to be scanned
  logic [14:0] likely_q;
  logic [14:0] scan_room_q;

  assign starts = waiting_q && !update_q && !acc_valid && !running_q && !probed_q && !m_axi_arvalid;

  wire       marches = intact_q && confident_q;
  wire [2:0] low     = {1'b0, march_q[1:0]} + {1'b0, deltas_q[1:0]} + 3'd1;
  wire [3:0] flips   = {4{low[2]}} & {&march_q[4:2], &march_q[3:2], march_q[2], 1'b1};
  wire [5:0] next    = {{1'b0, march_q[4:2]} ^ flips, low[1:0]};
  wire       more    = !left_q[5] && (left_q[4:1] != 4'd0 || left_q[0] && !shy_q);
  wire       strides = march_room_q[0] && (stream_q ? lanes_q[11] : tail_q || more);
  wire       wanted  = marches ? strides : scans_q && scan_room_q[0] && likely_q[0];
  wire       goes_on = marches ? strides : scans_q && scan_room_q[0] && lanes_q[1] && !acc_valid;

  // The probe's answer is one edge old, so it misses a read that the core causes at this edge.
  wire overtaken = acc_valid && !acc_hit && acc_line[2:0] == line_q[2:0];
  wire stalled   = m_axi_arvalid && !m_axi_arready;
  wire quits     = busy || stalled || probed_q && (outside_q || probe_hit && tentative_q);
  wire offers    = probed_q && !outside_q && !probe_hit && !overtaken && !stalled && enable && !clears
                && !busy && open_q < limit;
  wire filled    = fill_valid && fill_prefetch;

  always_ff @(posedge clk) begin
    if (running_q) begin
      march_q      <= next[4:0];
      tentative_q  <= tentative_q && !probed_q;
      tail_q       <= 1'b0;
      deltas_q     <= {deltas_q[1:0], deltas_q[5:2]};
      left_q       <= left_q - 6'd1;
      march_room_q <= march_room_q >> 1;
      scan_q       <= (scan_q + 5'd1) ^ {lanes_q[8] && !lanes_q[9], 4'd0};
      lanes_q      <= lanes_q >> 1;
      likely_q     <= likely_q >> 1;
      if (likely_q[0]) scan_room_q <= scan_room_q >> 1;
    end else begin
      batch_page_q <= page_q;
      march_q      <= offset_q ^ {5{down}};
      tentative_q  <= hit_q;
      intact_q     <= !broken;
      confident_q  <= sure || stream && (others == 3'd1 || many);
      stream_q     <= stream;
      tail_q       <= !hit_q && !alone;
      shy_q        <= !hit_q && !few;
      down_q       <= down;
      deltas_q     <= {6{phase[0]}} & deltas | {6{phase[1]}} & {deltas[1:0], deltas[5:2]}
                    | {6{phase[2]}} & {deltas[3:0], deltas[5:4]};
      left_q       <= left;
      march_room_q <= march_room;
      scans_q      <= !young && !hit_q;
      scan_q       <= event_q[9] ? start_q + 5'd1 : offset_q + 5'd1;
      lanes_q      <= '1;
      likely_q     <= common[15:1] & ~seen[15:1] & (previous[15:1] | {15{!event_q[9]}});
      scan_room_q  <= scan_room;
    end
    line_q        <= probe_line[4:0];
    outside_q     <= marches && next[5];
    running_q     <= !quits && (starts || running_q && goes_on);
    probed_q      <= !quits && running_q && wanted;
    m_axi_arvalid <= offers || stalled && !rst;
    if (!stalled) offered_q <= {batch_page_q, line_q};
  end

  wire [3:0] fewer = rst ? 4'd0 : open_q - {3'd0, filled};
  wire [3:0] added = open_q + {3'd0, !filled};

  always_ff @(posedge clk) open_q <= offers ? added : fewer;

  assign probe_valid   = running_q;
  assign probe_line    = {batch_page_q, marches ? next[4:0] ^ {5{down_q}} : scan_q};
  assign m_axi_araddr  = {offered_q, 6'd0};
  assign m_axi_arlen   = 8'd1;
  assign m_axi_arsize  = 3'd5;
  assign m_axi_arburst = 2'd1;
endmodule

// Applies one access to what is known about its instruction.
module learner (
  input  logic [10:0] access,
  input  logic [76:0] state,
  output logic [76:0] state_d
);
  localparam logic [15:0] LANES = 16'hfefe;  // offsets from a visit's start, modulo 16, without 0 and 8

  logic        valid;                 // the instruction has run before
  logic        steps;                 // ... in this page
  logic [4:2]  delta;
  logic [1:0]  size;                  // of the delta, minus one, if it is at most 4
  logic [3:0]  lane;
  logic        young, young_d;        // this is its first visit
  logic        broken, broken_d;      // it has broken its cycle of deltas
  logic        sure, sure_d;          // three deltas are known, or two equal ones
  logic        sparse, sparse_d;      // it has skipped a line
  logic        down, down_d;
  logic [2:0]  phase, phase_d;        // one-hot: the next delta
  logic [2:0]  known, known_d;
  logic [5:0]  deltas, deltas_d;      // the size of each, minus one
  logic [5:0]  total, total_d;        // the steps that were expected of this visit, plus those it has made
  logic [5:0]  left, left_d;          // ... and minus those
  logic [15:0] seen, seen_d;          // lanes that this visit has used
  logic [15:0] previous, previous_d;  // ... and the visit before
  logic [15:0] common, common_d;      // a lane changes when two visits in a row agree

  assign {valid, steps, delta, size, lane} = access;
  assign {young, broken, sure, sparse, down, phase, known, deltas, total, left, seen, previous,
          common} = state;

  wire       falls    = delta[4];
  wire       fits     = falls ? &delta[3:2] : !delta[3] && delta[2] == (size == 2'd3);
  wire [2:0] differs  = {deltas[5:4] != size, deltas[3:2] != size, deltas[1:0] != size};
  wire       strays   = !fits || known[0] && falls != down || |(phase & known & differs);
  wire [5:0] one_more = total + 6'd1;

  // The next visit should have the mean of the two lengths, or that of a stream's first visit.
  wire [5:0] length = !valid ? 6'd8 : young && !sparse ? {1'b0, total[4:3] - 2'd1, total[2:0]}
                    : {1'b0, one_more[5:1]};

  assign young_d  = !valid || steps && young;
  assign broken_d = valid && broken || steps && strays;
  assign sure_d   = valid && sure || steps && (phase[2] || phase[1] && !differs[1]);
  assign sparse_d = valid && sparse || steps && size != 2'd0;
  assign down_d   = known[0] ? down : falls;
  assign phase_d  = steps ? {phase[1:0], phase[2]} : 3'b001;
  assign known_d  = {3{valid}} & known | {3{steps}} & phase;
  assign total_d  = steps ? one_more : length;
  assign left_d   = steps ? left - 6'd1 : length;

  // A new delta also stands in for those that have not been seen.
  for (genvar n = 0; n < 3; n++) begin : g_delta
    assign deltas_d[2*n+:2] = steps && !known[n] ? size : deltas[2*n+:2];
  end

  assign seen_d     = LANES & {16{steps}} & (seen | 16'd1 << lane);
  assign previous_d = LANES & (steps ? previous : {16{valid}} & seen);
  assign common_d   = LANES & (!valid ? '1 : steps ? common : common & (seen | previous) | seen & previous);

  assign state_d = {young_d, broken_d, sure_d, sparse_d, down_d, phase_d, known_d, deltas_d, total_d, left_d,
                    seen_d, previous_d, common_d};
endmodule
