// Small: registers are latches, all other slow state is behind gated clocks, and deadlines are compared as
// logarithms, with no divider. All sets of siblings share one fair queueing datapath, and two siblings need
// only one signed lead. That lead borrows the datapath's multiplier after a slot, at a cost in power.
module packet_scheduler #(
  parameter int GROUPS = 2,
  parameter int QUEUES = 5
) (
  input  logic                       clk,
  input  logic                       rst,
  input  logic                       psel,
  input  logic                       penable,
  input  logic                       pwrite,
  input  logic [6:0]                 paddr,
  input  logic [31:0]                pwdata,
  output logic [31:0]                prdata,
  input  logic                       slot,
  input  logic [GROUPS*QUEUES-1:0]   head_valid,
  input  logic [8*GROUPS*QUEUES-1:0] head_length,
  input  logic [GROUPS*QUEUES-1:0]   pause,
  output logic                       grant_valid,
  output logic [3:0]                 grant_queue,
  output logic                       grant_committed
);
  localparam int N     = GROUPS * QUEUES;
  localparam int NODES = N + GROUPS;  // the queues, then the groups

  // Registers. One word of flops feeds the latches of all nodes.
  wire [4*NODES-1:0] weights, bursts;
  wire [8*NODES-1:0] caps;
  wire [8*N-1:0]     rates;
  wire [6*N-1:0]     log_rates;
  wire [NODES-1:0]   high, moves, selected;
  wire               write = psel && penable && pwrite;
  wire [5:0]         log_rate;
  wire               write_clk;
  logic [16:0]       fields_q;
  logic [7:0]        rate_q;

  scheduler_gate write_gate (.clk, .enable(write || rst), .gated(write_clk));
  scheduler_log_rate rate_log (.rate(rate_q), .log(log_rate));

  always_ff @(posedge write_clk) begin
    fields_q <= rst ? 17'd1 : {pwdata[23:16], pwdata[11:8], pwdata[4:0]};
    rate_q   <= rst ? 8'd0 : pwdata[31:24];
  end

  for (genvar n = 0; n < NODES; n++) begin : registers
    logic [16:0] fields_l;
    wire         open;

    assign selected[n] = paddr[6:2] == 5'(n < N ? n : 16 + n - N);
    scheduler_gate gate (.clk, .enable(rst || (write && selected[n])), .gated(open));
    always_latch if (open) fields_l <= fields_q;
    assign {caps[8*n +: 8], bursts[4*n +: 4], high[n], weights[4*n +: 4]} = fields_l;
    assign moves[n] = write && selected[n] && pwdata[4] != prdata[4];

    if (n < N) begin : queue
      logic [13:0] rate_l;
      always_latch if (open) rate_l <= {log_rate, rate_q};
      assign {log_rates[6*n +: 6], rates[8*n +: 8]} = rate_l;
    end
  end

  wire [16:0] read_fields;
  wire [17*NODES-1:0] all_fields;
  for (genvar n = 0; n < NODES; n++) begin : words
    assign all_fields[17*n +: 17] = registers[n].fields_l;
  end
  scheduler_select #(.N(NODES), .WIDTH(17)) read (.hot(selected), .words(all_fields), .word(read_fields));
  scheduler_select #(.N(N)) read_rate (.hot(selected[N-1:0]), .words(rates), .word(prdata[31:24]));
  assign prdata[23:0] = {read_fields[16:9], 4'd0, read_fields[8:5], 3'd0, read_fields[4:0]};

  // The grant. Levels and credits are charged for it one edge after its slot.
  logic [N-1:0]      granted_q;
  logic              started_q;
  wire  [N-1:0]      due, earliest, fairest, winner;
  wire  [GROUPS-1:0] group_granted, group_winner, group_ready, group_choice;
  wire  [QUEUES-1:0] queue_choice;
  wire  [NODES-1:0]  capped;
  wire  [7:0]        length, granted_rate;
  wire  [N-1:0]      waiting     = head_valid & ~pause;
  wire  [N-1:0]      queue_ready = waiting & ~capped[N-1:0];
  wire               excess      = slot && due == '0 && |group_ready;

  assign winner      = earliest | (excess ? fairest : '0);
  assign grant_valid = |granted_q;

  for (genvar g = 0; g < GROUPS; g++) begin : groups
    assign group_granted[g] = |granted_q[QUEUES*g +: QUEUES];
    assign group_winner[g]  = |winner[QUEUES*g +: QUEUES];
    assign group_ready[g]   = !capped[N+g] && |queue_ready[QUEUES*g +: QUEUES];
    assign fairest[QUEUES*g +: QUEUES] = group_choice[g] ? queue_choice : '0;
  end

  wire [4*N-1:0] numbers;
  for (genvar q = 0; q < N; q++) begin : numbering
    assign numbers[4*q +: 4] = 4'(q);
  end
  scheduler_select #(.N(N), .WIDTH(4)) encode (.hot(granted_q), .words(numbers), .word(grant_queue));
  scheduler_select #(.N(N)) rate_of (.hot(granted_q), .words(rates), .word(granted_rate));
  scheduler_select #(.N(N)) length_of (.hot(slot ? fairest : granted_q), .words(head_length), .word(length));

  always_ff @(posedge clk) begin
    granted_q       <= slot && !rst ? winner : '0;
    grant_committed <= |due;
    started_q       <= (started_q || slot) && !rst;
  end

  scheduler_levels #(.N(N)) queue_levels (
    .clk, .rst, .caps(caps[0 +: 8*N]), .bursts(bursts[0 +: 4*N]), .winner,
    .granted(granted_q), .length, .capped(capped[0 +: N])
  );
  scheduler_levels #(.N(GROUPS)) group_levels (
    .clk, .rst, .caps(caps[8*N +: 8*GROUPS]), .bursts(bursts[4*N +: 4*GROUPS]), .winner(group_winner),
    .granted(group_granted), .length, .capped(capped[N +: GROUPS])
  );

  // Committed packets. A credit is what a fluid at RATE has sent, less what the queue has.
  // A packet is due once the credit is 0, and its deadline is when the credit will reach its length.
  wire [7*N-1:0] deadlines;
  wire [12:0]    net      = 13'(granted_rate) - {2'd0, length, 3'd0};
  wire           new_rate = write && pwdata[31:24] != prdata[31:24];

  for (genvar q = 0; q < N; q++) begin : guarantees
    logic [12:0] credit_q;  // signed, in eighths of a byte

    wire [7:0]  rate     = rates[8*q +: 8];
    wire        booked   = |rate[7:3];
    wire        forfeits = !(waiting[q] && (started_q || slot)) || (new_rate && selected[q]);
    wire [12:0] step     = granted_q[q] && grant_committed ? net : 13'(rate);

    // The second edge of a reset finds a step of 0.
    wire [12:0] kept = rst || (forfeits && !credit_q[12]) ? 13'd0 : credit_q;
    wire [12:0] credit_d;
    scheduler_add #(.WIDTH(13)) earn (.a(kept), .b(step), .carry(1'b0), .sum(credit_d));
    always_ff @(posedge clk) credit_q <= credit_d;

    // Bytes of credit to come until 8 cycles after the deadline, so that late packets keep their order.
    // No packet starts that late, so this is never negative.
    assign due[q] = waiting[q] && !credit_q[12] && booked;
    wire [8:0] left = 9'(head_length[8*q +: 8]) + 9'(rate) - credit_q[11:3];
    wire [5:0] log_left;
    scheduler_log_bytes bytes_log (.bytes(left), .log(log_left));
    assign deadlines[7*q +: 7] = 7'(log_left) + 7'(log_rates[6*q +: 6]);
  end

  scheduler_least #(.N(N), .WIDTH(7)) by_deadline (.valid(due), .keys(deadlines), .hot(earliest), .key());

  // Excess packets. One level of the hierarchy has two siblings in a set, and the other has more.
  wire [6:0]  load;
  wire [4:0]  pair_load;
  wire [14:0] pace;
  wire [22:0] product = 23'(pace) * 23'(length);
  wire [15:0] advance = product[22:7];

  scheduler_pace pace_of (.load(slot ? load : 7'(pair_load)), .pace);

  if (GROUPS == 2) begin : two_groups
    scheduler_pairs #(.SETS(1)) among_groups (
      .clk, .rst, .excess, .set(1'b1), .ready(group_ready), .high(high[N +: GROUPS]),
      .weights(weights[4*N +: 4*GROUPS]), .choice(group_choice), .load(pair_load), .advance
    );
    scheduler_siblings #(.SETS(GROUPS), .N(QUEUES)) among_queues (
      .clk, .rst, .slot, .excess, .set(group_choice), .ready(queue_ready), .high(high[0 +: N]),
      .moves(moves[0 +: N]), .weights(weights[0 +: 4*N]), .choice(queue_choice), .length, .load, .advance
    );
  end else begin : two_queues
    scheduler_siblings #(.SETS(1), .N(GROUPS)) among_groups (
      .clk, .rst, .slot, .excess, .set(1'b1), .ready(group_ready), .high(high[N +: GROUPS]),
      .moves(moves[N +: GROUPS]), .weights(weights[4*N +: 4*GROUPS]), .choice(group_choice),
      .length, .load, .advance
    );
    scheduler_pairs #(.SETS(GROUPS)) among_queues (
      .clk, .rst, .excess, .set(group_choice), .ready(queue_ready), .high(high[0 +: N]),
      .weights(weights[0 +: 4*N]), .choice(queue_choice), .load(pair_load), .advance
    );
  end
endmodule

// The caps' leaky buckets. A packet is added one edge late, so a level is exact again by the next slot.
// A reset clears the levels through CAP = 0.
module scheduler_levels #(
  parameter int N = 2
) (
  input  logic           clk,
  input  logic           rst,
  input  logic [8*N-1:0] caps,
  input  logic [4*N-1:0] bursts,
  input  logic [N-1:0]   winner,
  input  logic [N-1:0]   granted,
  input  logic [7:0]     length,
  output logic [N-1:0]   capped
);
  wire [N-1:0] has_cap;
  wire [10*N-1:0] levels;
  wire [9:0]      level;
  logic           counts_q;  // the winner had a cap at its slot

  scheduler_select #(.N(N), .WIDTH(10)) level_of (.hot(granted), .words(levels), .word(level));
  always_ff @(posedge clk) counts_q <= |(winner & has_cap);

  wire [10:0] sum    = 11'(level) + 11'(length);
  wire [9:0]  raised = sum[10] ? '1 : sum[9:0];

  for (genvar n = 0; n < N; n++) begin : nodes
    logic [12:0] level_q;

    wire        hit    = granted[n] && counts_q;
    wire [12:0] filled = hit ? {raised, level_q[2:0] | {3{sum[10]}}} : level_q;
    wire [13:0] less;
    scheduler_add #(.WIDTH(14)) drain (
      .a(14'(filled)), .b({6'h3f, ~caps[8*n +: 8]}), .carry(1'b1), .sum(less)
    );

    always_ff @(posedge clk) level_q <= has_cap[n] && !less[13] ? less[12:0] : 13'd0;

    assign has_cap[n] = |caps[8*n +: 8];
    assign capped[n]  = {level_q[12:8], |level_q[7:0]} > {1'b0, bursts[4*n +: 4], 1'b0};
    assign levels[10*n +: 10] = level_q[12:3];
  end
endmodule

// Sets of two siblings. Each set keeps its first node's lead over its share, and serves the node behind.
module scheduler_pairs #(
  parameter int SETS = 1
) (
  input  logic              clk,
  input  logic              rst,
  input  logic              excess,
  input  logic [SETS-1:0]   set,
  input  logic [2*SETS-1:0] ready,
  input  logic [2*SETS-1:0] high,
  input  logic [8*SETS-1:0] weights,
  output logic [1:0]        choice,
  output logic [4:0]        load,
  input  logic [15:0]       advance
);
  localparam int WIDTH = 15;

  wire  [WIDTH*SETS-1:0] leads;
  wire  [WIDTH-1:0]      lead;
  wire  [SETS-1:0]       contested, second, behind;
  wire  [7:0]            both;
  logic [SETS-1:0]       served_q;

  scheduler_select #(.N(SETS)) weights_of (.hot(set), .words(weights), .word(both));
  scheduler_select #(.N(SETS), .WIDTH(WIDTH)) lead_of (
    .hot(served_q | SETS'(SETS == 1)), .words(leads), .word(lead)
  );
  assign choice = |(set & second) ? 2'b10 : 2'b01;
  always_ff @(posedge clk) served_q <= excess && !rst ? set & contested : '0;

  // The winner gains its length times the other's part of the two weights.
  wire [3:0] other = |(set & behind) ? both[7:4] : both[3:0];
  wire [4:0] total = 5'(both[3:0]) + 5'(both[7:4]);
  logic [3:0] other_q;
  always_ff @(posedge clk) begin
    other_q <= other;
    load    <= total;
  end

  wire [15:0]      product = advance * 16'(other_q);
  wire [WIDTH-1:0] gain    = {1'b0, product[15:2]};
  wire             ahead   = !lead[WIDTH-1];
  wire [WIDTH-1:0] lead_d  = rst ? '0 : lead + (gain ^ {WIDTH{ahead}}) + WIDTH'(ahead);

  for (genvar s = 0; s < SETS; s++) begin : sets
    logic [WIDTH-1:0] lead_q;  // signed
    wire              lead_clk;
    wire              same = high[2*s] == high[2*s+1];

    scheduler_gate gate (.clk, .enable(rst || served_q[s]), .gated(lead_clk));
    always_ff @(posedge lead_clk) lead_q <= lead_d;

    assign leads[WIDTH*s +: WIDTH] = lead_q;
    assign behind[s]    = lead_q[WIDTH-1];
    assign contested[s] = ready[2*s] && ready[2*s+1] && same;
    assign second[s]    = ready[2*s+1] && (!ready[2*s] || (same ? !behind[s] : high[2*s+1]));
  end
endmodule

// Worst-case fair queueing for sets of N siblings, on one datapath. Virtual time counts 195 for a byte at
// weight 1. An early node's key is the virtual time until it is eligible, and any other's is the time until
// its finish, which is 256 / peak later. So the least key wins, with the early nodes last.
module scheduler_siblings #(
  parameter int SETS = 1,
  parameter int N    = 5
) (
  input  logic                clk,
  input  logic                rst,
  input  logic                slot,
  input  logic                excess,
  input  logic [SETS-1:0]     set,
  input  logic [SETS*N-1:0]   ready,
  input  logic [SETS*N-1:0]   high,
  input  logic [SETS*N-1:0]   moves,
  input  logic [4*SETS*N-1:0] weights,
  output logic [N-1:0]        choice,
  input  logic [7:0]          length,
  output logic [6:0]          load,
  input  logic [15:0]         advance
);
  // 780 / weight, rounded up.
  function automatic logic [9:0] cost_of(input logic [3:0] x);
    case (x)
      4'd2: cost_of = 10'd390;
      4'd3: cost_of = 10'd260;
      4'd4: cost_of = 10'd195;
      4'd5: cost_of = 10'd156;
      4'd6: cost_of = 10'd130;
      4'd7: cost_of = 10'd112;
      4'd8: cost_of = 10'd98;
      4'd9: cost_of = 10'd87;
      4'd10: cost_of = 10'd78;
      4'd11: cost_of = 10'd71;
      4'd12: cost_of = 10'd65;
      4'd13: cost_of = 10'd60;
      4'd14: cost_of = 10'd56;
      4'd15: cost_of = 10'd52;
      default: cost_of = 10'd780;
    endcase
  endfunction

  wire [17*SETS*N-1:0] all_keys;
  wire [5*SETS*N-1:0]  all_longest;
  wire [4*SETS*N-1:0]  all_peaks;
  wire [SETS*N-1:0]    all_rivals;
  wire [17*N-1:0]      keys, keys_d;
  wire [5*N-1:0]       longest;
  wire [4*N-1:0]       peaks;

  // The set that is served.
  wire [SETS-1:0] served = excess ? set : '0;
  wire [4*N-1:0]  lane_weights, old_peaks;
  wire [N-1:0]    rivals;
  wire [N-1:0]    chosen = choice;
  wire [16:0]     least;
  wire [3:0]      weight;

  scheduler_mux #(.N(SETS), .WIDTH(17*N)) keys_of (.hot(set), .words(all_keys), .word(keys));
  scheduler_mux #(.N(SETS), .WIDTH(5*N)) longest_of (.hot(set), .words(all_longest), .word(longest));
  scheduler_mux #(.N(SETS), .WIDTH(4*N)) weights_of (.hot(set), .words(weights), .word(lane_weights));
  scheduler_mux #(.N(SETS), .WIDTH(N)) rivals_of (.hot(set), .words(all_rivals), .word(rivals));
  scheduler_select #(.N(SETS), .WIDTH(4*N)) peaks_of (
    .hot({SETS{1'b1}}), .words(all_peaks), .word(old_peaks)
  );
  scheduler_least #(.N(N), .WIDTH(17)) by_key (.valid(rivals), .keys, .hot(choice), .key(least));
  scheduler_select #(.N(N), .WIDTH(4)) weight_of (.hot(choice), .words(lane_weights), .word(weight));
  scheduler_load #(.N(N)) load_of (.rivals, .weights(lane_weights), .old_peaks, .peaks, .load);

  wire [15:0] jump = least[16] ? least[15:0] : 16'd0;
  wire [9:0]  cost = cost_of(weight);

  wire [4:0]  record;
  wire [17:0] charge = 18'(cost) * 18'(length) + 18'd3;
  wire [17:0] lapse  = -18'(advance);
  wire [17:0] net    = 18'(charge[17:2]) - 18'(advance);
  wire        longer = length[7:3] > record;
  wire [4:0]  longest_d = rst ? 5'd0 : length[7:3];

  scheduler_select #(.N(N), .WIDTH(5)) record_of (.hot(chosen), .words(longest), .word(record));

  for (genvar i = 0; i < N; i++) begin : lanes
    // A higher weight shortens a lead to what pays for one packet, and a higher peak shortens a finish.
    wire        early   = keys[17*i+16];
    wire [9:0]  own     = cost_of(lane_weights[4*i +: 4]);
    wire [9:0]  span    = cost_of(peaks[4*i +: 4]);
    wire [14:0] repaid  = 15'(own) * 15'(longest[5*i +: 5]) + 15'(own);
    wire [15:0] ceiling = early ? {repaid, 1'b0} : {span, 6'd0};
    wire [15:0] jumped;
    scheduler_add #(.WIDTH(16)) skip (.a(keys[17*i +: 16]), .b(~jump), .carry(1'b1), .sum(jumped));
    wire [15:0] kept    = jumped[15:1] < ceiling[15:1] ? jumped : ceiling;

    // The key after this packet, and the same key as it reads if the node crosses its eligible time.
    wire [17:0] step    = chosen[i] ? net : lapse;
    wire [17:0] key;
    scheduler_add #(.WIDTH(18)) move (.a(18'(kept)), .b(step), .carry(1'b0), .sum(key));
    wire [11:0] offset  = 12'(span) ^ {12{!early}};
    wire [11:0] crossed;
    scheduler_add #(.WIDTH(12)) shift (.a(key[17:6]), .b(offset), .carry(!early), .sum(crossed));
    wire        crosses = early ? key[17] : !crossed[11];

    assign keys_d[17*i+16]    = early ^ crosses;
    assign keys_d[17*i +: 16] = rst || (!early && key[17]) ? 16'd0
                              : {crosses ? crossed[9:0] : key[15:6], key[5:0]};
  end

  for (genvar s = 0; s < SETS; s++) begin : sets
    wire [N-1:0] members  = ready[N*s +: N];
    wire         any_high = |(members & high[N*s +: N]);
    wire         any_low  = |(members & ~high[N*s +: N]);

    assign all_rivals[N*s +: N] = any_high ? members & high[N*s +: N] : members;

    // The highest weights of each class. They count only until it has no ready member.
    logic [4*N-1:0] peaks_high_q, peaks_low_q;
    logic           busy_high_q, busy_low_q;
    wire            high_clk, low_clk;
    wire            wins = excess && set[s];

    scheduler_gate high_gate (.clk, .enable(wins && any_high), .gated(high_clk));
    scheduler_gate low_gate (.clk, .enable(wins && !any_high), .gated(low_clk));
    always_ff @(posedge clk) begin
      busy_high_q <= !rst && (slot ? any_high && (wins || busy_high_q) : busy_high_q);
      busy_low_q  <= !rst && (slot ? any_low && ((wins && !any_high) || busy_low_q) : busy_low_q);
    end

    always_ff @(posedge high_clk) peaks_high_q <= peaks;
    always_ff @(posedge low_clk) peaks_low_q <= peaks;
    assign all_peaks[4*N*s +: 4*N] = (set[s] && any_high && busy_high_q ? peaks_high_q : '0)
                                   | (set[s] && !any_high && busy_low_q ? peaks_low_q : '0);

    for (genvar i = 0; i < N; i++) begin : nodes
      localparam int NODE = N * s + i;

      logic [12:0] key_q;
      logic [2:0]  top_q;
      logic        early_q;
      logic [4:0]  longest_q;  // the longest packet served, in whole 8 bytes
      wire         key_clk, longest_clk;
      wire         update = served[s] && rivals[i];

      // A node enters a class with the greatest lead, which the ceiling then shortens.
      wire enters = rst || moves[NODE];

      scheduler_gate key_gate (.clk, .enable(rst || update), .gated(key_clk));
      scheduler_gate longest_gate (
        .clk, .enable(rst || (served[s] && chosen[i] && longer)), .gated(longest_clk)
      );
      always_ff @(posedge key_clk) key_q <= keys_d[17*i +: 13];
      always_ff @(posedge longest_clk) longest_q <= longest_d;
      always_ff @(posedge clk) begin
        if (enters) top_q <= 3'b111;
        else if (update) top_q <= keys_d[17*i+13 +: 3];
        if (enters || (slot && !ready[NODE])) early_q <= 1'b1;
        else if (update) early_q <= keys_d[17*i+16];
      end

      assign all_keys[17*NODE +: 17]  = {early_q, top_q, key_q};
      assign all_longest[5*NODE +: 5] = longest_q;
    end
  end
endmodule

// Raises the peaks of the rivals to their weights, and adds up all the peaks.
module scheduler_load #(
  parameter int N = 5
) (
  input  logic [N-1:0]   rivals,
  input  logic [4*N-1:0] weights,
  input  logic [4*N-1:0] old_peaks,
  output wire  [4*N-1:0] peaks,
  output wire  [6:0]     load
);
  for (genvar i = 0; i < N; i++) begin : nodes
    wire [3:0] weight = weights[4*i +: 4];
    wire [3:0] peak   = rivals[i] && weight > old_peaks[4*i +: 4] ? weight : old_peaks[4*i +: 4];
    wire [6:0] total;
    assign peaks[4*i +: 4] = peak;
    if (i == 0) begin : first
      assign total = 7'(peak);
    end else begin : later
      assign total = nodes[i-1].total + 7'(peak);
    end
  end

  assign load = nodes[N-1].total;
endmodule

// 128 * 195 / load, rounded down to 9 significant bits. No load is above 75.
module scheduler_pace (
  input  logic [6:0]  load,
  output logic [14:0] pace
);
  wire [16*128-1:0] paces;
  for (genvar n = 0; n < 128; n++) begin : entries
    localparam int ALIAS = n == 0 ? 1 : n < 64 ? n : 64 + n % 16;
    localparam int EXACT = 24960 / (ALIAS > 75 ? ALIAS - 4 : ALIAS);
    localparam int DROP  = $clog2(EXACT + 1) - 9;
    assign paces[16*n +: 16] = 16'(EXACT >> DROP << DROP);
  end

  assign pace = paces[{load, 4'd0} +: 15];
endmodule

// About 8 * log2(bytes / 2): the place of the leading one, and the three bits after it.
module scheduler_log_bytes (
  input  logic [8:0] bytes,
  output logic [5:0] log
);
  wire       by4   = bytes[8:5] == 4'd0;
  wire [6:0] first = by4 ? {bytes[4:0], 2'd0} : bytes[8:2];
  wire       by2   = first[6:5] == 2'd0;
  wire [4:0] next  = by2 ? first[4:0] : first[6:2];

  assign log = {!by4, !by2, next[4], next[4] ? next[3:1] : next[2:0]};
endmodule

// About 63 - 8 * log2(rate), for a rate of at least 8.
module scheduler_log_rate (
  input  logic [7:0] rate,
  output logic [5:0] log
);
  assign log = rate[7] ? {3'd0, ~rate[6:4]}
             : rate[6] ? {3'd1, ~rate[5:3]}
             : rate[5] ? {3'd2, ~rate[4:2]}
             : rate[4] ? {3'd3, ~rate[3:1]}
             : {3'd4, ~rate[2:0]};
endmodule

// A ripple adder, which is smaller than the one that `+` gives.
module scheduler_add #(
  parameter int WIDTH = 8
) (
  input  logic [WIDTH-1:0] a,
  input  logic [WIDTH-1:0] b,
  input  logic             carry,
  output wire  [WIDTH-1:0] sum
);
  for (genvar i = 0; i < WIDTH; i++) begin : bits
    wire below;
    wire differ = a[i] ^ b[i];
    wire above  = differ ? below : a[i];
    if (i == 0) begin : first
      assign below = carry;
    end else begin : later
      assign below = bits[i-1].above;
    end
    assign sum[i] = differ ^ below;
  end
endmodule

// The least of the valid keys, and a one-hot mark of it.
module scheduler_least #(
  parameter int N     = 5,
  parameter int WIDTH = 9
) (
  input  logic [N-1:0]       valid,
  input  logic [WIDTH*N-1:0] keys,
  output wire  [N-1:0]       hot,
  output wire  [WIDTH-1:0]   key
);
  // A tournament, numbered as a heap: the keys are nodes N to 2N - 1.
  for (genvar n = 2 * N - 1; n > 0; n--) begin : tree
    wire [WIDTH-1:0] best;
    wire             any, second, reached;
    if (n >= N) begin : leaf
      assign best     = keys[WIDTH*(n-N) +: WIDTH];
      assign any      = valid[n-N];
      assign hot[n-N] = reached;
    end else begin : match
      wire less = tree[2*n+1].best < tree[2*n].best;
      assign second = tree[2*n+1].any && (!tree[2*n].any || less);
      assign best   = second ? tree[2*n+1].best : tree[2*n].best;
      assign any    = tree[2*n].any || tree[2*n+1].any;
    end
    if (n == 1) begin : root
      assign reached = any;
    end else begin : below
      assign reached = tree[n/2].reached && tree[n/2].second == 1'(n % 2);
    end
  end

  assign key = tree[1].best;
endmodule

// The OR of the marked words.
module scheduler_select #(
  parameter int N     = 2,
  parameter int WIDTH = 8
) (
  input  logic [N-1:0]       hot,
  input  logic [WIDTH*N-1:0] words,
  output logic [WIDTH-1:0]   word
);
  function automatic logic [WIDTH-1:0] merge(input logic [N-1:0] marks, input logic [WIDTH*N-1:0] all);
    merge = '0;
    for (int n = 0; n < N; n++) merge = merge | (all[WIDTH*n +: WIDTH] & {WIDTH{marks[n]}});
  endfunction

  assign word = merge(hot, words);
endmodule

// One of one or two words.
module scheduler_mux #(
  parameter int N     = 2,
  parameter int WIDTH = 8
) (
  input  logic [N-1:0]       hot,
  input  logic [WIDTH*N-1:0] words,
  output logic [WIDTH-1:0]   word
);
  assign word = hot[0] ? words[0 +: WIDTH] : words[WIDTH*(N-1) +: WIDTH];
endmodule

module scheduler_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
