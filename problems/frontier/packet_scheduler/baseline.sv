// Committed packets go first, by earliest deadline among the queues that are not ahead of their rate.
// Excess packets go through two levels of worst-case fair queueing. Every choice takes one cycle.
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
  localparam int N = GROUPS * QUEUES;

  wire         write   = psel && penable && pwrite;
  wire [4:0]   index   = paddr[6:2];
  wire [N-1:0] waiting = head_valid & ~pause;

  wire [32*N-1:0]      queue_word;
  wire [4*N-1:0]       queue_weight;
  wire [N-1:0]         queue_high, queue_moves, queue_capped, queue_due;
  wire [9*N-1:0]       queue_deadline;
  wire [4*GROUPS-1:0]  queue_choice;
  wire [24*GROUPS-1:0] group_word;
  wire [4*GROUPS-1:0]  group_weight;
  wire [GROUPS-1:0]    group_high, group_moves, group_capped, group_ready;
  wire [3:0]           group_choice, earliest;
  wire [N-1:0]         queue_ready = waiting & ~queue_capped;

  scheduler_least #(.N(N), .WIDTH(9)) by_deadline (
    .valid(queue_due), .keys(queue_deadline), .index(earliest), .key()
  );

  wire       committed = |queue_due;
  wire       grant     = slot && (committed || |group_ready);
  wire       excess    = grant && !committed;
  wire [3:0] fairest   = 4'(group_choice * QUEUES) + queue_choice[4*group_choice +: 4];
  wire [3:0] winner    = committed ? earliest : fairest;
  wire [7:0] length    = head_length[8*winner +: 8];
  wire [N-1:0] granted = N'(grant) << winner;

  for (genvar q = 0; q < N; q++) begin : queues
    wire selected = write && index == 5'(q);

    scheduler_node node (
      .clk, .rst, .write(selected), .data(pwdata[23:0]), .word(queue_word[32*q +: 24]),
      .granted(granted[q]), .length, .weight(queue_weight[4*q +: 4]), .high(queue_high[q]),
      .moves(queue_moves[q]), .capped(queue_capped[q])
    );
    scheduler_guarantee guarantee (
      .clk, .rst, .write(selected), .data(pwdata[31:24]), .rate_q(queue_word[32*q+24 +: 8]),
      .slot, .waiting(waiting[q]), .length(head_length[8*q +: 8]), .granted(granted[q] && committed),
      .due(queue_due[q]), .deadline(queue_deadline[9*q +: 9])
    );
  end

  for (genvar g = 0; g < GROUPS; g++) begin : groups
    assign group_ready[g] = |queue_ready[QUEUES*g +: QUEUES] && !group_capped[g];

    scheduler_node node (
      .clk, .rst, .write(write && index == 5'(16 + g)), .data(pwdata[23:0]), .word(group_word[24*g +: 24]),
      .granted(|granted[QUEUES*g +: QUEUES]), .length, .weight(group_weight[4*g +: 4]),
      .high(group_high[g]), .moves(group_moves[g]), .capped(group_capped[g])
    );
    scheduler_siblings #(.N(QUEUES)) among_queues (
      .clk, .rst, .slot, .ready(queue_ready[QUEUES*g +: QUEUES]), .high(queue_high[QUEUES*g +: QUEUES]),
      .weights(queue_weight[4*QUEUES*g +: 4*QUEUES]), .moves(queue_moves[QUEUES*g +: QUEUES]),
      .choice(queue_choice[4*g +: 4]), .served(excess && group_choice == 4'(g)), .length
    );
  end

  scheduler_siblings #(.N(GROUPS)) among_groups (
    .clk, .rst, .slot, .ready(group_ready), .high(group_high), .weights(group_weight),
    .moves(group_moves), .choice(group_choice), .served(excess), .length
  );

  assign prdata = index < 5'(N)                          ? queue_word[32*index[3:0] +: 32]
                : index[4] && index[3:0] < 4'(GROUPS) ? {8'd0, group_word[24*index[3:0] +: 24]}
                : 32'd0;

  always_ff @(posedge clk) begin
    grant_valid     <= grant && !rst;
    grant_queue     <= winner;
    grant_committed <= committed;
  end
endmodule

// The fields that queues and groups have in common, and the cap's leaky bucket.
module scheduler_node (
  input  logic        clk,
  input  logic        rst,
  input  logic        write,
  input  logic [23:0] data,
  output logic [23:0] word,
  input  logic        granted,
  input  logic [7:0]  length,
  output logic [3:0]  weight,
  output logic        high,
  output logic        moves,
  output logic        capped
);
  logic [3:0]  burst_q;
  logic [7:0]  cap_q;
  logic [12:0] level_q;

  wire [13:0] less    = 14'(level_q) - 14'(cap_q);
  wire [13:0] drained = less[13] ? 14'd0 : less;
  wire [13:0] filled  = drained + (granted ? {3'd0, length, 3'd0} : 14'd0);

  assign word    = {cap_q, 4'd0, burst_q, 3'd0, high, weight};
  assign moves   = write && data[4] != high;
  assign capped  = level_q > {1'b0, burst_q, 8'd0};

  always_ff @(posedge clk) begin
    if (rst) begin
      weight  <= 4'd1;
      high    <= 1'b0;
      burst_q <= 4'd0;
      cap_q   <= 8'd0;
    end else if (write) begin
      weight  <= data[3:0];
      high    <= data[4];
      burst_q <= data[11:8];
      cap_q   <= data[23:16];
    end
    if (cap_q == 8'd0) level_q <= 13'd0;
    else if (filled[13]) level_q <= 13'd8191;
    else level_q <= filled[12:0];
  end
endmodule

// One queue's guarantee. Its credit is what a fluid at RATE has sent, less what the queue has.
//
// A packet is due once the credit is 0, and its deadline is when the credit will reach its length.
// The rates fit the link, so earliest deadline first is late by at most one foreign packet and the
// rounding: under 8 cycles. So the credit stays from -m to m + 8r, which gives both bounds.
// A rate that software frees stays reserved for longer than any deadline that was served under it.
module scheduler_guarantee (
  input  logic       clk,
  input  logic       rst,
  input  logic       write,
  input  logic [7:0] data,
  output logic [7:0] rate_q,
  input  logic       slot,
  input  logic       waiting,
  input  logic [7:0] length,
  input  logic       granted,
  output logic       due,
  output logic [8:0] deadline
);
  logic [13:0] credit_q;  // signed, in eighths of a byte
  logic        started_q;

  wire [13:0] price    = {3'd0, length, 3'd0};
  wire [13:0] earned   = credit_q + 14'(rate_q) - (granted ? price : 14'd0);
  wire        forfeits = (slot ? !waiting : !started_q) || (write && data != rate_q);

  assign due = waiting && !credit_q[13] && rate_q != 8'd0;

  // Cycles to the deadline, plus 8 so that late packets keep their order.
  wire [11:0] distance = 12'(price - credit_q) + {1'b0, rate_q, 3'd0};

  for (genvar b = 0; b < 9; b++) begin : divide
    wire [7:0] above;
    wire [8:0] partial = {above, distance[8-b]};
    wire [8:0] trial   = partial - 9'(rate_q);
    wire [7:0] rest    = trial[8] ? partial[7:0] : trial[7:0];
    assign deadline[8-b] = !trial[8];
    if (b == 0) begin : first
      assign above = 8'(distance[11:9]);
    end else begin : later
      assign above = divide[b-1].rest;
    end
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      rate_q    <= 8'd0;
      credit_q  <= 14'd0;
      started_q <= 1'b0;
    end else begin
      if (write) rate_q <= data;
      if (slot) started_q <= 1'b1;
      credit_q <= forfeits && !earned[13] ? 14'd0 : earned;
    end
  end
endmodule

// Chooses among siblings. Each class has a virtual time, which a packet advances by length / load.
// A node's lead is its own service / weight, less that time. Its peak is its part of the load, and
// its finish is its lead + 255 / peak. The least finish wins, among the ready nodes with no lead.
//
// No node asks for more than its peak in any stretch of virtual time, and the peaks add up to the
// load. So the demand up to any finish fits before it, even after one packet with a later finish,
// and no finish of a ready node is ever negative. A lead is at most (m + 8) / weight, and only
// service raises a finish, which gives the share. A winner had no lead, and its rivals had either a
// lead or a later finish, which gives the fairness.
module scheduler_siblings #(
  parameter int N = 5
) (
  input  logic           clk,
  input  logic           rst,
  input  logic           slot,
  input  logic [N-1:0]   ready,
  input  logic [N-1:0]   high,
  input  logic [4*N-1:0] weights,
  input  logic [N-1:0]   moves,
  output logic [3:0]     choice,
  input  logic           served,
  input  logic [7:0]     length
);
  localparam int ONE = 8192;  // virtual time for a byte at weight 1

  // Costs round up and the pace rounds down, so virtual time is never too fast.
  wire [14*16-1:0]       costs;
  wire [21*16-1:0]       spans;
  wire [14*(15*N+1)-1:0] paces;
  assign costs[13:0] = 14'd0;
  assign spans[20:0] = 21'd0;
  assign paces[13:0] = 14'd0;
  for (genvar w = 1; w <= 15; w++) begin : cost_table
    assign costs[14*w +: 14] = 14'((ONE + w - 1) / w);
    assign spans[21*w +: 21] = 21'((ONE + w - 1) / w * 255);
  end
  for (genvar w = 1; w <= 15 * N; w++) begin : pace_table
    assign paces[14*w +: 14] = 14'(ONE / w);
  end

  wire         any_high = |(ready & high);
  wire         any_low  = |(ready & ~high);
  wire [N-1:0] in_class = any_high ? high : ~high;
  wire [N-1:0] rivals   = ready & in_class;

  wire [22*N-1:0] aheads;
  wire [22*N-1:0] finishes;
  wire [N-1:0]    eligible;
  wire [21:0]     jump;

  // If every rival has a lead, virtual time jumps to the least of them.
  scheduler_least #(.N(N), .WIDTH(22)) by_lead (
    .valid(rivals), .keys(aheads), .index(), .key(jump)
  );
  scheduler_least #(.N(N), .WIDTH(22)) by_finish (
    .valid(eligible), .keys(finishes), .index(choice), .key()
  );

  wire [6:0]  load;
  wire [3:0]  chosen_weight = weights[4*choice +: 4];
  wire [21:0] charge        = 22'(length) * 22'(costs[14*chosen_weight +: 14]);
  wire [21:0] advance       = 22'(length) * 22'(paces[14*load +: 14]) + jump;

  for (genvar i = 0; i < N; i++) begin : nodes
    logic [22:0] lead_q;     // signed
    logic [4:0]  longest_q;  // the longest packet served, in whole 8 bytes
    logic        moved_q;
    logic [3:0]  peak_high_q, peak_low_q;

    wire [3:0] weight    = weights[4*i +: 4];
    wire [3:0] peak_high = ready[i] && high[i] && weight > peak_high_q ? weight : peak_high_q;
    wire [3:0] peak_low  = ready[i] && !high[i] && weight > peak_low_q ? weight : peak_low_q;
    wire [3:0] old_peak  = high[i] ? peak_high_q : peak_low_q;
    wire [3:0] new_peak  = high[i] ? peak_high : peak_low;

    wire [22:0] old_span = 23'(spans[21*old_peak +: 21]);
    wire [22:0] span     = 23'(spans[21*new_peak +: 21]);
    wire [19:0] repaid   = (20'(longest_q) + 20'd1) * 20'(costs[14*weight +: 14]);
    wire [22:0] ceiling  = {repaid, 3'd0};

    // A higher peak keeps the finish, or starts afresh if that is sooner. A higher weight shortens
    // a lead to the ceiling, which still pays for one packet. So does a node that enters a class.
    wire [22:0] kept = lead_q + old_span - span;
    wire [22:0] lead = !ready[i]        ? lead_q
                     : moved_q          ? ceiling
                     : lead_q[22]       ? (kept[22] ? kept : 23'd0)
                     : lead_q > ceiling ? ceiling
                     : lead_q;
    wire [21:0] ahead = lead[22] ? 22'd0 : lead[21:0];

    assign aheads[22*i +: 22]   = ahead;
    assign finishes[22*i +: 22] = 22'(lead + span);
    assign eligible[i]          = rivals[i] && ahead == jump;

    wire [6:0] peak = 7'(any_high ? peak_high : peak_low);
    wire [6:0] total;
    if (i == 0) begin : first
      assign total = peak;
    end else begin : later
      assign total = nodes[i-1].total + peak;
    end

    wire [22:0] charged = choice == 4'(i) ? lead + 23'(charge) : lead;
    wire [22:0] lead_d  = served && in_class[i] ? charged - 23'(advance) : lead;

    always_ff @(posedge clk) begin
      if (rst) begin
        lead_q      <= 23'd0;
        longest_q   <= 5'd0;
        moved_q     <= 1'b0;
        peak_high_q <= 4'd0;
        peak_low_q  <= 4'd0;
      end else begin
        if (slot) begin
          lead_q      <= lead_d[22] && !ready[i] ? 23'd0 : lead_d;
          peak_high_q <= any_high ? peak_high : 4'd0;
          peak_low_q  <= any_low ? peak_low : 4'd0;
        end
        if (served && choice == 4'(i) && length[7:3] > longest_q) longest_q <= length[7:3];
        if (moves[i]) moved_q <= 1'b1;
        else if (slot && ready[i]) moved_q <= 1'b0;
      end
    end
  end

  assign load = nodes[N-1].total;
endmodule

// The least of the valid keys, and its index.
module scheduler_least #(
  parameter int N     = 5,
  parameter int WIDTH = 9
) (
  input  logic [N-1:0]       valid,
  input  logic [WIDTH*N-1:0] keys,
  output logic [3:0]         index,
  output logic [WIDTH-1:0]   key
);
  for (genvar i = 0; i < N; i++) begin : chain
    wire [WIDTH-1:0] own = keys[WIDTH*i +: WIDTH];
    wire [WIDTH-1:0] best;
    wire [3:0]       best_index;
    if (i == 0) begin : first
      assign best       = own;
      assign best_index = 4'd0;
    end else begin : later
      wire wins = valid[i] && (valid[i-1:0] == '0 || own < chain[i-1].best);
      assign best       = wins ? own : chain[i-1].best;
      assign best_index = wins ? 4'(i) : chain[i-1].best_index;
    end
  end

  assign index = chain[N-1].best_index;
  assign key   = chain[N-1].best;
endmodule
