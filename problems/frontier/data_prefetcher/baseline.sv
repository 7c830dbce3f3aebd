// Keeps one RAM word for each program counter. An instruction counts as marching, with a cycle of three
// deltas, until it breaks that cycle. From then on, it is predicted by how often it used each line near the
// start of a visit. Reads leave in batches, mostly behind a miss in the same page, where they are cheap.
// All depths and thresholds depend on how many instructions take turns and on the core's pace. They were
// found by a numerical search.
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
  localparam int DEEPEST = 9;   // steps that a march is ever read ahead
  localparam int LANES   = 15;  // lines around the start of a visit
  localparam int CENTRE  = 7;

  // ---------------------------------------------------------------- Flush

  logic [6:0] sweep_q;
  logic [3:0] open_q;  // reads that are offered or wait for their fill

  always_ff @(posedge clk) begin
    if (rst || flush) begin
      busy    <= 1'b1;
      sweep_q <= 7'd0;
    end else if (sweep_q != 7'd127) begin
      sweep_q <= sweep_q + 7'd1;
    end else if (open_q == 4'd0) begin
      busy <= 1'b0;
    end
  end

  // ---------------------------------------------------------------- The access, while its word is read

  logic        update_q;
  logic [6:0]  pc_q;
  logic [10:0] page_q;
  logic [4:0]  offset_q;
  logic        hit_q;
  logic [1:0]  idle_q;         // edges since the last access
  logic        slow_q;         // the core pauses between hits
  logic [10:0] memory_page_q;  // the page that the memory read last

  wire taken = m_axi_arvalid && m_axi_arready;

  assign ram_re    = acc_valid;
  assign ram_raddr = acc_pc;

  always_ff @(posedge clk) begin
    update_q <= acc_valid;
    if (acc_valid) begin
      pc_q     <= acc_pc;
      page_q   <= acc_line[15:5];
      offset_q <= acc_line[4:0];
      hit_q    <= acc_hit;
      idle_q   <= 2'd0;
      if (hit_q) slow_q <= idle_q[1];
    end else if (!idle_q[1]) begin
      idle_q <= idle_q + 2'd1;
    end
    if (taken) memory_page_q <= m_axi_araddr[21:11];
    else if (acc_valid && !acc_hit) memory_page_q <= acc_line[15:5];
    if (busy) begin
      update_q      <= 1'b0;
      hit_q         <= 1'b0;
      slow_q        <= 1'b0;
      memory_page_q <= 11'd0;
    end
  end

  // ---------------------------------------------------------------- The instruction's word

  logic        valid;
  logic        scattered, scattered_d;  // it has broken its cycle of deltas
  logic [10:0] page;
  logic [4:0]  start, start_d;          // the first offset of this visit
  logic [4:0]  last;
  logic [4:0]  steps, steps_d;          // accesses of this visit, after the first
  logic [1:0]  phase, phase_d;          // steps modulo 3
  logic        down, down_d;
  logic [8:0]  deltas, deltas_d;
  logic [3:0]  ahead, ahead_d;          // steps that have been asked for
  logic [4:0]  fewest, fewest_d;        // steps of the finished visits
  logic [4:0]  most, most_d;
  logic [3:0]  visits, visits_d;        // finished visits
  logic [3:0]  stamp;                   // when it last ran, in accesses
  logic [14:0] seen, seen_d;            // lanes that this visit has used
  logic [59:0] uses, uses_d;            // for each lane, the visits that used it

  assign {valid, scattered, page, start, last, steps, phase, down, deltas, ahead, fewest, most, visits,
          stamp, seen, uses} = ram_rdata[136:0];

  wire       arrives  = !valid || page != page_q;
  wire       falls    = offset_q < last;
  wire [4:0] delta    = falls ? last - offset_q : offset_q - last;
  wire [2:0] expected = phase[1] ? deltas[8:6] : phase[0] ? deltas[5:3] : deltas[2:0];
  wire       foreseen = delta == {2'd0, expected};
  wire       learning = visits == 4'd0 && steps < 5'd3;
  wire       turns    = (visits != 4'd0 || steps != 5'd0) && falls != down;
  wire [5:0] lane     = {1'b0, offset_q} - {1'b0, start} + 6'(CENTRE);

  // A new delta also stands in for those that have not been seen.
  wire [8:0] guessed = {delta[2:0], phase[1] ? deltas[5:3] : delta[2:0],
                        phase == 2'd0 ? delta[2:0] : deltas[2:0]};

  always_comb begin
    scattered_d = scattered;
    start_d     = start;
    down_d      = down;
    deltas_d    = deltas;
    fewest_d    = fewest;
    most_d      = most;
    visits_d    = visits;
    if (arrives) begin
      start_d = offset_q;
      steps_d = 5'd0;
      phase_d = 2'd0;
      ahead_d = 4'd0;
      if (valid) begin
        if (steps < 5'd2) scattered_d = 1'b1;
        if (visits == 4'd0 || steps < fewest) fewest_d = steps;
        if (steps > most) most_d = steps;
        if (visits != 4'd15) visits_d = visits + 4'd1;
      end
    end else begin
      steps_d = steps + 5'(steps != 5'd31);
      phase_d = phase == 2'd2 ? 2'd0 : phase + 2'd1;
      // A miss shows that what was asked for came too late, or has been evicted.
      ahead_d = foreseen && hit_q && ahead != 4'd0 ? ahead - 4'd1 : 4'd0;
      if (delta > 5'd4 || turns || !(learning || foreseen)) scattered_d = 1'b1;
      if (learning) begin
        down_d   = falls;
        deltas_d = guessed;
      end
    end
  end

  for (genvar n = 0; n < LANES; n++) begin : g_count
    wire [3:0] count = uses[4*n+:4];
    wire       used  = !arrives && lane == 6'(n);
    assign seen_d[n]      = n == CENTRE || used || !arrives && seen[n];
    assign uses_d[4*n+:4] = count + 4'(used && !seen[n] && count != 4'd15);
  end

  // ---------------------------------------------------------------- The policy

  logic [3:0] time_q;   // counts accesses
  logic [6:0] crowd_q;  // 16 times the mean number of accesses between two of one instruction

  wire [3:0] absence = time_q - stamp;
  wire [1:0] crowd   = crowd_q < 7'd24 ? 2'd0 : crowd_q < 7'd40 ? 2'd1 : crowd_q < 7'd56 ? 2'd2 : 2'd3;

  always_ff @(posedge clk) begin
    if (busy) begin
      time_q  <= 4'd0;
      crowd_q <= 7'd32;
    end else if (update_q) begin
      time_q <= time_q + 4'd1;
      if (valid) crowd_q <= crowd_q + (absence[3] ? 7'd7 : 7'(absence)) - ((crowd_q + 7'd8) >> 4);
    end
  end

  logic [3:0] far_depth;    // a march's depth if the memory is in another page
  logic [3:0] near;         // ... where it waits until no more steps than this are ahead
  logic [3:0] young_depth;  // in its first visit
  logic [3:0] guess_depth;  // ... before three deltas are known
  logic [3:0] bias;         // half steps that are added to the expected length
  logic [3:0] tail_depth;   // past the expected length
  logic [3:0] early_share;  // eighths of the visits that must have used a lane, at a visit's start
  logic [3:0] spray;        // lanes on each side, in a scattered first visit
  logic [3:0] first_depth;  // at a visit's start
  logic [3:0] cheap_depth;  // if the memory is in this page
  logic [3:0] slack;        // steps that are added to a batch if they finish the visit
  logic [3:0] late_share;   // as early_share, at a later miss
  logic [3:0] least;        // the smallest batch that is worth a change of page
  logic [51:0] policy;

  always_comb begin
    case ({crowd, slow_q})
      3'd0:    policy = 52'h9840404096342;
      3'd1:    policy = 52'h9441514099142;
      3'd2:    policy = 52'h5153504245442;
      3'd3:    policy = 52'h4231513144072;
      3'd4:    policy = 52'h5043502043133;
      3'd5:    policy = 52'h3120515033142;
      3'd6:    policy = 52'h2021216021172;
      default: policy = 52'h2021615022152;
    endcase
  end

  assign {far_depth, near, young_depth, guess_depth, bias, tail_depth, early_share, spray, first_depth,
          cheap_depth, slack, late_share, least} = policy;

  // ---------------------------------------------------------------- Lines for a march

  wire young = visits_d == 4'd0;
  wire cheap = page_q == memory_page_q;

  // Both are two more than a number of steps.
  wire [6:0] learnt = (7'(fewest_d) + 7'(most_d) + 7'(bias) + 7'(visits_d > 4'd1)) >> 1;
  wire [6:0] finish = !young ? learnt : deltas_d == 9'o111 ? 7'd17 : 7'd9;

  wire [6:0] passed    = 7'(steps_d) + 7'd2;
  wire [6:0] remaining = finish > passed ? finish - passed : 7'd0;
  wire       may_go_on = 6'(steps_d) < 6'(fewest_d) + 6'd4;
  wire       unsure    = young && steps_d < 5'd3;
  wire       clueless  = unsure && (steps_d == 5'd0 || deltas_d[2:0] != deltas_d[5:3]);

  wire [3:0] tail    = young ? (tail_depth == 4'd0 ? 4'd1 : tail_depth) : may_go_on ? tail_depth : 4'd0;
  wire [3:0] usual   = unsure ? guess_depth : young ? young_depth
                     : arrives ? first_depth : cheap ? cheap_depth : far_depth;
  wire [6:0] wanted  = remaining > 7'(tail) ? remaining : 7'(tail);
  wire [6:0] allowed = wanted > 7'(usual) + 7'(slack) ? 7'(usual) : wanted;
  wire [3:0] reach   = allowed > 7'(DEEPEST) ? 4'(DEEPEST) : allowed[3:0];
  wire       waits   = !cheap && (ahead_d > near || reach < ahead_d + least);
  wire [3:0] depth   = clueless || scattered_d || waits ? 4'd0 : reach;

  // A falling march is mirrored, so that the nearest line is always the lowest bit.
  wire [8:0] coming = phase_d[1] ? {deltas_d[5:0], deltas_d[8:6]}
                    : phase_d[0] ? {deltas_d[2:0], deltas_d[8:3]} : deltas_d;
  wire [4:0] origin = offset_q ^ {5{down_d}};

  // The lines of steps `from` + 1 to `to`, as distances from this line.
  function automatic logic [31:0] walk(input logic [8:0] cycle, input logic [3:0] from, to);
    logic [5:0] distance;
    walk     = 32'd0;
    distance = 6'd0;
    for (int n = 0; n < DEEPEST; n++) begin
      distance = distance + {3'd0, cycle[3*(n%3)+:3]};
      walk     = walk | {31'd0, n >= from && n < to} << distance;
    end
  endfunction

  wire [31:0] strides = walk(coming, ahead_d, depth);

  // ---------------------------------------------------------------- Lines for a scattered visit

  wire [7:0] eighths   = 8'(visits_d) * 8'(arrives ? early_share : late_share) + (arrives ? 8'd2 : 8'd1);
  wire [4:0] threshold = eighths[7:3];

  logic [14:0] likely;

  for (genvar n = 0; n < LANES; n++) begin : g_predict
    localparam int AWAY = n < CENTRE ? CENTRE - n : n - CENTRE;
    wire sprayed = steps_d == 5'd2 && 4'(AWAY) <= spray;
    wire common  = !hit_q && 5'(uses_d[4*n+:4]) > threshold;
    assign likely[n] = !seen_d[n] && (young ? sprayed : common);
  end

  wire [38:0] placed = 39'(likely) << start_d;
  wire [31:0] lines  = scattered_d ? placed[38:7] : strides << origin;

  // ---------------------------------------------------------------- Two batches wait

  logic [11:0] head_where_q, next_where_q;  // the page, and whether the lines are mirrored
  logic [31:0] head_lines_q, next_lines_q;  // zero for no batch
  logic        holds;

  wire        pushes    = update_q && lines != 32'd0 && next_lines_q == 32'd0;
  wire [11:0] where     = {page_q, down_d && !scattered_d};
  wire [31:0] head_rest = head_lines_q & (head_lines_q - 32'd1);
  wire [31:0] head_left = holds ? head_lines_q : head_rest;
  wire [3:0]  asked     = pushes && depth > ahead_d ? depth : ahead_d;

  wire [31:0] lowest  = head_lines_q & ~head_rest;
  wire [4:0]  nearest = {|(lowest & 32'hffff0000), |(lowest & 32'hff00ff00), |(lowest & 32'hf0f0f0f0),
                         |(lowest & 32'hcccccccc), |(lowest & 32'haaaaaaaa)};

  always_ff @(posedge clk) begin
    if (busy) begin
      head_lines_q <= 32'd0;
      next_lines_q <= 32'd0;
    end else if (head_left != 32'd0) begin
      head_lines_q <= head_left;
      if (pushes) begin
        next_where_q <= where;
        next_lines_q <= lines;
      end
    end else begin
      head_where_q <= pushes ? where : next_where_q;
      head_lines_q <= pushes ? lines : next_lines_q;
      next_lines_q <= 32'd0;
    end
  end

  assign ram_we    = busy || update_q;
  assign ram_waddr = busy ? sweep_q : pc_q;
  assign ram_wdata = busy ? 144'd0 : {7'd0, 1'b1, scattered_d, page_q, start_d, offset_q, steps_d, phase_d,
                                      down_d, deltas_d, asked, fewest_d, most_d, visits_d, time_q, seen_d,
                                      uses_d};

  // ---------------------------------------------------------------- Probe and offer

  logic        probed_q;
  logic [15:0] probed_line_q, offered_line_q;

  // The probe's answer is one edge old, so it misses the access and the read of this edge.
  wire needless = probe_hit || acc_valid && acc_line == probed_line_q
               || m_axi_arvalid && offered_line_q == probed_line_q;
  wire needed   = probed_q && !needless && !busy;
  wire offers   = needed && enable && !flush && open_q < limit && (!m_axi_arvalid || m_axi_arready);

  // A line that has to wait is probed again at every edge.
  assign holds       = needed && !offers;
  assign probe_valid = !busy && (holds || head_lines_q != 32'd0);
  assign probe_line  = holds ? probed_line_q : {head_where_q[11:1], nearest ^ {5{head_where_q[0]}}};

  always_ff @(posedge clk) begin
    probed_q      <= probe_valid;
    probed_line_q <= probe_line;
    if (offers) offered_line_q <= probed_line_q;
    if (rst) begin
      m_axi_arvalid <= 1'b0;
      open_q        <= 4'd0;
    end else begin
      m_axi_arvalid <= offers || m_axi_arvalid && !m_axi_arready;
      open_q        <= open_q + 4'(offers) - 4'(fill_valid && fill_prefetch);
    end
  end

  assign m_axi_araddr  = {offered_line_q, 6'd0};
  assign m_axi_arlen   = 8'd1;
  assign m_axi_arsize  = 3'd5;
  assign m_axi_arburst = 2'd1;
endmodule
