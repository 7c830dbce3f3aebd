// Each instruction's RAM word learns a cycle of three deltas, the mean length of a visit, and a footprint of
// two bits a line. One small engine reads a batch, a line a cycle. There is no queue, no record of what was
// asked for and no retry: the probe filters duplicates, and a line that can't be offered is dropped.
// The RAM's output holds a footprint while it is scanned, a flush clears only the valid bits, and nearly
// all state is behind gated clocks. The price is less margin to the performance limits than the baseline's.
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
  localparam logic [15:0] LANES = 16'hfefe;  // offsets from a visit's start, modulo 16, without 0 and 8

  // ---------------------------------------------------------------- The access, and the flush

  logic [6:0]  pc_q;       // while busy, it sweeps the RAM in a de Bruijn sequence
  logic [10:0] page_q;
  logic [4:0]  offset_q;
  logic [2:0]  time_q;     // counts accesses
  logic        hit_q;
  logic        slow_q;     // the core pauses between hits
  logic        update_q;   // the access's word has just arrived
  logic        waiting_q;  // the access has not had its turn at the engine
  logic [3:0]  open_q;     // reads that are offered or wait for their fill
  logic        access_clk, pc_clk, starts;

  wire clears   = rst || flush;
  wire accepts  = acc_valid && !busy;
  wire low_zero = pc_q[5:0] == 6'd0;
  wire swept    = low_zero && pc_q[6];

  clock_gate access_gate (.clk, .enable(acc_valid || busy), .gated(access_clk));
  clock_gate pc_gate (.clk, .enable(clears || (busy ? !swept : acc_valid)), .gated(pc_clk));

  always_ff @(posedge pc_clk) begin
    pc_q <= {7{!clears && busy}} & {pc_q[5:0], pc_q[6] ^ pc_q[5] ^ low_zero} | {7{!clears && !busy}} & acc_pc;
  end

  always_ff @(posedge access_clk) begin
    page_q   <= acc_line[15:5];
    offset_q <= acc_line[4:0];
    time_q   <= busy ? 3'd0 : time_q + 3'd1;
    hit_q    <= !busy && acc_hit;
    slow_q   <= !busy && (slow_q || hit_q && !waiting_q);
  end

  always_ff @(posedge clk) begin
    busy      <= clears || busy && !(swept && open_q == 4'd0);
    update_q  <= accepts;
    waiting_q <= !busy && (acc_valid || waiting_q && !starts);
  end

  // ---------------------------------------------------------------- The instruction's word

  logic        valid;
  logic [10:0] page;
  logic [4:0]  last;
  logic [2:0]  stamp;                   // when it last ran
  logic [4:0]  start, start_d;          // the first offset of this visit
  logic        young, young_d;          // this is its first visit
  logic        broken, broken_d;        // it has broken its cycle of deltas
  logic        sure, sure_d;            // three deltas are known, or two equal ones
  logic        sparse, sparse_d;        // it has skipped a line
  logic        down, down_d;
  logic [2:0]  phase, phase_d;          // one-hot: the next delta
  logic [2:0]  known, known_d;
  logic [5:0]  deltas, deltas_d;        // each modulo 4
  logic [5:0]  total, total_d;          // the steps that were expected of this visit, plus those it has made
  logic [5:0]  left, left_d;            // ... and minus those
  logic [15:0] seen, seen_d;            // lanes that this visit has used
  logic [15:0] previous, previous_d;    // ... and the visit before
  logic [15:0] common, common_d;        // a lane changes when two visits in a row agree

  assign {valid, page, last, stamp, start, young, broken, sure, sparse, down, phase, known, deltas, total,
          left, seen, previous, common} = ram_rdata[101:0];

  wire       steps    = valid && page == page_q;
  wire       moves_on = valid && !steps;
  wire [4:0] delta    = offset_q - last;
  wire       falls    = delta[4];
  wire       fits     = falls ? &delta[3:2] : !delta[3] && delta[2] == (delta[1:0] == 2'd0);
  wire [1:0] expected = {2{phase[0]}} & deltas[1:0] | {2{phase[1]}} & deltas[3:2]
                      | {2{phase[2]}} & deltas[5:4];
  wire       foreseen = delta[1:0] == expected;
  wire       learns   = |(phase & ~known);
  wire       strays   = !fits || falls != down_d || !(learns || foreseen);
  wire [3:0] lane     = offset_q[3:0] - start[3:0];

  // The next visit should have the mean of the two lengths, or that of a stream's first visit.
  wire [5:0] one_more = total + 6'd1;
  wire [5:0] length   = !valid ? 6'd8 : young && !sparse ? {1'b0, total[4:3] - 2'd1, total[2:0]}
                      : {1'b0, one_more[5:1]};

  assign start_d  = steps ? start : offset_q;
  assign young_d  = !valid || steps && young;
  assign broken_d = valid && broken || steps && strays;
  assign sure_d   = valid && sure || steps && (phase[2] || phase[1] && foreseen);
  assign sparse_d = valid && sparse || steps && delta[1:0] != {falls, 1'b1};
  assign down_d   = known[0] ? down : falls;
  assign phase_d  = steps ? {phase[1:0], phase[2]} : 3'b001;
  assign known_d  = {3{valid}} & known | {3{steps}} & phase;
  assign total_d  = steps ? one_more : length;
  assign left_d   = steps ? left - 6'd1 : length;

  // A new delta also stands in for those that have not been seen.
  for (genvar n = 0; n < 3; n++) begin : g_delta
    assign deltas_d[2*n+:2] = steps && !known[n] ? delta[1:0] : deltas[2*n+:2];
  end

  wire [3:0] row    = {3'd0, steps} << lane[3:2];
  wire [3:0] column = 4'd1 << lane[1:0];

  for (genvar n = 0; n < 16; n++) begin : g_lane
    assign seen_d[n]     = LANES[n] && (steps && seen[n] || row[n/4] && column[n%4]);
    assign previous_d[n] = LANES[n] && (steps && previous[n] || moves_on && seen[n]);
    assign common_d[n]   = LANES[n] && (!valid || common[n] && (steps || seen[n] || previous[n])
                                        || !steps && seen[n] && previous[n]);
  end

  assign ram_re    = acc_valid;
  assign ram_raddr = acc_pc;
  assign ram_we    = busy || update_q;
  assign ram_waddr = pc_q;
  assign ram_wdata = {42'd0, !busy, page_q, offset_q, time_q, start_d, young_d, broken_d, sure_d, sparse_d,
                      down_d, phase_d, known_d, deltas_d, total_d, left_d, seen_d, previous_d, common_d};

  // ---------------------------------------------------------------- The size of a batch

  logic [5:0] crowd_q;  // 8 times the mean number of accesses between two of one instruction
  logic       crowd_clk;

  wire [2:0] others  = crowd_q[5:3];
  wire [2:0] absence = time_q + ~stamp;
  wire [3:0] drift   = {1'b0, absence} - {1'b0, others};

  clock_gate crowd_gate (.clk, .enable(busy || update_q && valid), .gated(crowd_clk));

  always_ff @(posedge crowd_clk) crowd_q <= busy ? 6'd28 : crowd_q + {{2{drift[3]}}, drift};

  // The instructions that take turns share 16 lines.
  logic [3:0] depth;

  always_comb begin
    case (others)
      3'd0:    depth = 4'd15;
      3'd1:    depth = 4'd7;
      3'd2:    depth = slow_q && !hit_q ? 4'd3 : 4'd4;
      3'd3:    depth = hit_q ? 4'd2 : 4'd3;
      default: depth = 4'd2;
    endcase
  end

  wire alone   = others == 3'd0;
  wire few     = others < 3'd2;
  wire many    = others > 3'd2;
  wire stream  = steps && young && !sparse_d;
  wire marches = !broken_d && (sure_d || stream && (others == 3'd1 || many));
  wire ending  = left_d[5] || left_d[4:0] == 5'd0;
  wire lasting = left_d[4:0] > {1'b0, depth};

  // A miss in a crowd stops one step short of the expected end. A miss past that end reads one line.
  wire       shy     = !hit_q && !few && left_d[2:0] != 3'd1;
  wire [3:0] nearing = {left_d[3], left_d[2:0] - {2'd0, shy}};
  wire [3:0] count   = !marches ? (others[2] ? 4'd1 : many ? 4'd3 : 4'd15)
                     : stream ? (few ? 4'd4 : depth)
                     : ending ? 4'd1 : lasting ? depth : nearing;
  wire       worth   = marches ? stream || !ending || !hit_q && !alone : !young_d && !hit_q;

  // ---------------------------------------------------------------- The engine

  logic        running_q;
  logic        probed_q;    // `line_q` is a candidate, and has just been probed
  logic        tentative_q; // after a hit, a batch is given up if its first line is present
  logic [4:0]  line_q;
  logic [3:0]  count_q;
  logic [3:0]  index_q;     // a march's phase, or the lane of `line_q`
  logic [4:0]  offered_q;
  logic [10:0] batch_page;
  logic [5:0]  batch_deltas;
  logic        batch_down, batch_marches;
  logic        batch_clk, engine_clk, offer_clk, open_clk;

  assign starts = waiting_q && !update_q && !acc_valid && !running_q && !probed_q && !m_axi_arvalid;
  wire   begins = starts && worth;

  clock_gate batch_gate (.clk, .enable(begins), .gated(batch_clk));
  clock_gate engine_gate (.clk, .enable(begins || running_q), .gated(engine_clk));

  // These inputs stay for another cycle, since no access comes at the edge that begins a batch.
  always_latch begin
    if (batch_clk) begin
      batch_page    = page_q;
      batch_deltas  = deltas_d;
      batch_down    = down_d;
      batch_marches = marches;
    end
  end

  wire [15:0] likely = common_d & ~seen_d & (previous | {16{!steps}});
  wire [15:0] coming = {likely[0], likely[15:1]};

  // A scan goes up to lane 7, and then on from lane -8.
  wire [1:0] code   = index_q[1] ? batch_deltas[5:4] : index_q[0] ? batch_deltas[3:2] : batch_deltas[1:0];
  wire [4:0] stride = !batch_marches ? {index_q == 4'd7, 4'd1}
                    : {{2{batch_down}}, batch_down || code == 2'd0, code};
  wire [5:0] next   = {1'b0, line_q} + {1'b0, stride};
  wire       wanted = batch_marches ? next[5] == batch_down : coming[index_q];
  wire       ends   = wanted && count_q == 4'd1
                   || (batch_marches ? !wanted : acc_valid || &index_q[3:1]);

  // The probe's answer is one edge old, so it misses a read that the core causes at this edge.
  wire overtaken = acc_valid && !acc_hit && acc_line[2:0] == line_q[2:0];
  wire stalled   = m_axi_arvalid && !m_axi_arready;
  wire quits     = busy || stalled || probed_q && probe_hit && tentative_q;
  wire offers    = probed_q && !probe_hit && !overtaken && !stalled && enable && !clears && !busy
                && open_q < limit;
  wire filled    = fill_valid && fill_prefetch;

  always_ff @(posedge engine_clk) begin
    if (running_q) begin
      line_q      <= next[4:0];
      count_q     <= count_q - {3'd0, wanted};
      index_q     <= (index_q + 4'd1) & {2'b11, {2{!(batch_marches && index_q[1])}}};
      tentative_q <= tentative_q && !probed_q;
    end else begin
      line_q      <= marches ? offset_q : start_d;
      count_q     <= count;
      index_q     <= {2'd0, {2{marches}} & phase_d[2:1]};
      tentative_q <= hit_q;
    end
  end

  always_ff @(posedge clk) begin
    running_q     <= !quits && (begins || running_q && !ends);
    probed_q      <= !quits && running_q && wanted;
    m_axi_arvalid <= offers || stalled && !rst;
  end

  clock_gate offer_gate (.clk, .enable(offers), .gated(offer_clk));
  clock_gate open_gate (.clk, .enable(rst || offers != filled), .gated(open_clk));

  always_ff @(posedge offer_clk) offered_q <= line_q;
  always_ff @(posedge open_clk) open_q <= rst ? 4'd0 : open_q + {{3{filled}}, 1'b1};

  assign probe_valid   = running_q;
  assign probe_line    = {batch_page, next[4:0]};
  assign m_axi_araddr  = {batch_page, offered_q, 6'd0};
  assign m_axi_arlen   = 8'd1;
  assign m_axi_arsize  = 3'd5;
  assign m_axi_arburst = 2'd1;
endmodule

module clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;

  assign gated = clk & enable_l;
endmodule
