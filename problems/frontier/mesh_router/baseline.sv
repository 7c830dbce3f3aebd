// Each input keeps its VCs as linked lists in the shared buffer. The oldest flit of each VC bids for up to
// two outputs, and two rounds of a separable allocator match the highest bids. Each free slot goes to the VC
// with the highest claim, or is held back if no claim is positive. Bids and claims are weighted sums, with
// weights from a numerical search for each buffer size. A flit that has lost 32 times outbids all younger ones.
module mesh_router #(
  parameter int SLOTS = 8,
  parameter int DEPTH = 4
) (
  input  logic        clk,
  input  logic        rst,
  input  logic [2:0]  here_x,
  input  logic [2:0]  here_y,
  input  logic [4:0]  in_valid,
  input  logic [9:0]  in_vc,
  input  logic [14:0] in_x,
  input  logic [14:0] in_y,
  input  logic [14:0] in_len,
  output logic [4:0]  in_credit,
  output logic [9:0]  in_credit_vc,
  output logic [19:0] buf_waddr,
  output logic [19:0] buf_raddr,
  output logic [4:0]  out_valid,
  output logic [9:0]  out_vc,
  output logic [14:0] out_from,
  input  logic [4:0]  out_credit,
  input  logic [9:0]  out_credit_vc
);
  // Index 5 * VC + output.
  logic [44:0] credits_q;
  logic [14:0] owned_q;

  // A bid is {score, input VC, output VC}, or 0 for none. Index 5 * input + output.
  wire [12:0] bid [0:24];
  wire [4:0]  first_grant [0:4], second_grant [0:4];  // for each output, one bit for each input
  wire [4:0]  early_match [0:4], match [0:4];         // for each input, one bit for each output
  wire [1:0]  chosen_vc [0:4];
  wire [4:0]  finishes;

  for (genvar i = 0; i < 5; i++) begin : inputs
    wire [12:0] first_offer [0:4], second_offer [0:4];
    wire [4:0]  first_choice, second_choice;
    wire [12:0] first_bid, second_bid;
    wire [3:0]  winner = first_bid[3:0] | second_bid[3:0];

    mesh_router_input #(.SLOTS(SLOTS), .IS_LOCAL(i == 4)) port (
      .clk, .rst, .here_x, .here_y,
      .arrives(in_valid[i]), .vc(in_vc[2*i +: 2]),
      .x(in_x[3*i +: 3]), .y(in_y[3*i +: 3]), .len(in_len[3*i +: 3]),
      .credit(in_credit[i]), .credit_vc(in_credit_vc[2*i +: 2]),
      .waddr(buf_waddr[4*i +: 4]), .raddr(buf_raddr[4*i +: 4]),
      .credits(credits_q), .owned(owned_q),
      .east_bid(bid[5*i]), .west_bid(bid[5*i+1]), .north_bid(bid[5*i+2]),
      .south_bid(bid[5*i+3]), .local_bid(bid[5*i+4]),
      .match(match[i]), .from_vc(winner[3:2]), .to_vc(winner[1:0]), .finishes(finishes[i])
    );

    for (genvar o = 0; o < 5; o++) begin : offers
      assign first_offer[o]  = first_grant[o][i] ? bid[5*i+o] : 13'd0;
      assign second_offer[o] = second_grant[o][i] ? bid[5*i+o] : 13'd0;
    end

    mesh_router_highest first_round (
      .a(first_offer[0]), .b(first_offer[1]), .c(first_offer[2]), .d(first_offer[3]), .e(first_offer[4]),
      .choice(first_choice), .highest(first_bid)
    );
    mesh_router_highest second_round (
      .a(second_offer[0]), .b(second_offer[1]), .c(second_offer[2]), .d(second_offer[3]), .e(second_offer[4]),
      .choice(second_choice), .highest(second_bid)
    );

    assign early_match[i] = first_choice;
    assign match[i]       = first_choice | second_choice;
    assign chosen_vc[i]   = winner[1:0];
  end

  for (genvar o = 0; o < 5; o++) begin : outputs
    wire [12:0] second_ask [0:4];
    wire [4:0]  first_choice, second_choice, taken_first, taken;

    for (genvar i = 0; i < 5; i++) begin : asks
      assign taken_first[i] = early_match[i][o];
      assign taken[i]       = match[i][o];
      assign second_ask[i]  = |taken_first || |early_match[i] ? 13'd0 : bid[5*i+o];
    end

    mesh_router_highest first_round (
      .a(bid[o]), .b(bid[5+o]), .c(bid[10+o]), .d(bid[15+o]), .e(bid[20+o]),
      .choice(first_choice), .highest()
    );
    mesh_router_highest second_round (
      .a(second_ask[0]), .b(second_ask[1]), .c(second_ask[2]), .d(second_ask[3]), .e(second_ask[4]),
      .choice(second_choice), .highest()
    );

    wire [2:0] from = {taken[4], taken[3] || taken[2], taken[3] || taken[1]};
    wire [1:0] vc   = chosen_vc[from];

    assign first_grant[o]     = first_choice;
    assign second_grant[o]    = second_choice;
    assign out_valid[o]       = |taken;
    assign out_from[3*o +: 3] = from;
    assign out_vc[2*o +: 2]   = vc;

    for (genvar v = 0; v < 3; v++) begin : channels
      localparam int AT = 5 * v + o;
      wire uses    = |taken && vc == v;
      wire returns = out_credit[o] && out_credit_vc[2*o +: 2] == v;

      always_ff @(posedge clk) begin
        if (rst) begin
          credits_q[3*AT +: 3] <= 3'(DEPTH);
          owned_q[AT]          <= 1'b0;
        end else begin
          if (uses != returns) credits_q[3*AT +: 3] <= credits_q[3*AT +: 3] + (uses ? 3'd7 : 3'd1);
          if (uses) owned_q[AT] <= !finishes[from];
        end
      end
    end
  end
endmodule

// Chooses the highest of five bids, and of equal ones the first.
module mesh_router_highest (
  input  logic [12:0] a, b, c, d, e,
  output logic [4:0]  choice,
  output logic [12:0] highest
);
  wire        b_wins  = b > a;
  wire        d_wins  = d > c;
  wire [12:0] ab      = b_wins ? b : a;
  wire [12:0] cd      = d_wins ? d : c;
  wire        cd_wins = cd > ab;
  wire [12:0] abcd    = cd_wins ? cd : ab;
  wire        e_wins  = e > abcd;

  assign highest = e_wins ? e : abcd;
  assign choice  = e_wins ? 5'b10000
                 : cd_wins ? {1'b0, d_wins, !d_wins, 2'b00}
                 : {3'b000, b_wins, !b_wins && a != 13'd0};
endmodule

// One input: its buffer's bookkeeping, its bids and its credits.
module mesh_router_input #(
  parameter int SLOTS    = 8,
  parameter bit IS_LOCAL = 1'b0
) (
  input  logic        clk,
  input  logic        rst,
  input  logic [2:0]  here_x,
  input  logic [2:0]  here_y,
  input  logic        arrives,
  input  logic [1:0]  vc,
  input  logic [2:0]  x,
  input  logic [2:0]  y,
  input  logic [2:0]  len,
  output logic        credit,
  output logic [1:0]  credit_vc,
  output logic [3:0]  waddr,
  output logic [3:0]  raddr,
  input  logic [44:0] credits,
  input  logic [14:0] owned,
  output logic [12:0] east_bid, west_bid, north_bid, south_bid, local_bid,
  input  logic [4:0]  match,
  input  logic [1:0]  from_vc,
  input  logic [1:0]  to_vc,
  output logic        finishes
);
  localparam int ADDR = $clog2(SLOTS);
  localparam logic [1:0] ESCAPE = 2'd0, ADAPTIVE = 2'd1, URGENT = 2'd2;
  localparam logic [2:0] EAST = 3'd0, WEST = 3'd1, NORTH = 3'd2, SOUTH = 3'd3, LOCAL = 3'd4;

  // The weights of a bid.
  localparam bit SMALL = SLOTS <= 8;
  localparam logic [10:0] BID_ADAPTIVE = SMALL ? 55 : 101;
  localparam logic [10:0] BID_LOCAL    = SMALL ? 35 : 66;
  localparam logic [10:0] BID_BODY     = SMALL ? 110 : 65;
  localparam logic [10:0] BID_LAST     = SMALL ? 54 : 77;
  localparam logic [10:0] BID_FLITS    = SMALL ? 13 : 14;
  localparam logic [10:0] BID_STORED   = SMALL ? 25 : 14;
  localparam logic [10:0] BID_SERVED   = SMALL ? 8 : 14;
  localparam logic [10:0] BID_CREDITS  = SMALL ? 0 : 12;
  localparam logic [10:0] BID_ESCAPE   = SMALL ? -29 : -75;
  localparam logic [10:0] BID_WORM     = SMALL ? -65 : -60;
  localparam logic [10:0] BID_TURN     = SMALL ? -39 : -49;

  // The weights of the three claims to a free slot.
  localparam logic [11:0] ESCAPE_BIAS      = SMALL ? 135 : 187;
  localparam logic [11:0] ESCAPE_EMPTY     = SMALL ? 142 : 281;
  localparam logic [11:0] ESCAPE_GRANTED   = SMALL ? 47 : 35;
  localparam logic [11:0] ESCAPE_STORED    = SMALL ? 42 : 19;
  localparam logic [11:0] ESCAPE_SPARE     = SMALL ? 19 : -2;
  localparam logic [11:0] ESCAPE_AWAITED   = SMALL ? 14 : 31;
  localparam logic [11:0] ADAPTIVE_BIAS    = SMALL ? 67 : 103;
  localparam logic [11:0] ADAPTIVE_EMPTY   = SMALL ? 82 : 99;
  localparam logic [11:0] ADAPTIVE_GRANTED = SMALL ? 47 : 22;
  localparam logic [11:0] ADAPTIVE_STORED  = SMALL ? 40 : 21;
  localparam logic [11:0] ADAPTIVE_SPARE   = SMALL ? 19 : 35;
  localparam logic [11:0] ADAPTIVE_RIVAL   = SMALL ? 5 : 21;
  localparam logic [11:0] ADAPTIVE_SHORT   = SMALL ? 11 : 6;
  localparam logic [11:0] URGENT_BIAS      = SMALL ? 29 : 193;
  localparam logic [11:0] URGENT_SHORT     = SMALL ? 181 : 218;
  localparam logic [11:0] URGENT_GRANTED   = SMALL ? 52 : 89;
  localparam logic [11:0] URGENT_HEAT      = SMALL ? 19 : 41;

  logic [SLOTS-1:0] used_q;
  logic [ADDR-1:0]  next_q [0:SLOTS-1];
  logic [7:0]       header_q [0:SLOTS-1];
  logic [8:0]       served_q;    // a moving average of the bulk flits that leave
  logic [4:0]       heat_q;      // rises with each urgent flit that arrives, and falls with each bulk flit
  logic [3:0]       recent_q;    // the length of the latest bulk packet

  wire [ADDR-1:0] first [0:2], last [0:2];
  wire [3:0]      staying [0:2], granted [0:2];
  wire [2:0]      awaited [0:2];
  wire [2:0]      at_last_flit;
  wire [12:0]     bid [0:14];    // index 5 * VC + output
  wire [12:0]     best [0:4];

  wire       leaves   = |match;
  wire [2:0] to_port  = {match[4], match[3] || match[2], match[3] || match[1]};
  wire [2:0] xy_port  = x > here_x ? EAST : x < here_x ? WEST : y > here_y ? NORTH : y < here_y ? SOUTH : LOCAL;
  wire       diagonal = x != here_x && y != here_y;

  logic [ADDR-1:0] free_slot;
  always @* begin
    free_slot = '0;
    for (int slot = 1; slot < SLOTS; slot++) if (!used_q[slot]) free_slot = ADDR'(slot);
  end

  assign waddr    = 4'(free_slot);
  assign raddr    = 4'(first[from_vc]);
  assign finishes = at_last_flit[from_vc];

  for (genvar v = 0; v < 3; v++) begin : channels
    logic [ADDR-1:0] first_q, last_q;
    logic [3:0]      stored_q, granted_q;
    logic [2:0]      awaited_q;  // flits of the arriving packet that have yet to come
    logic [2:0]      left_q;     // flits of the leaving packet, or 0 if a head is next
    logic [2:0]      port_q;
    logic [1:0]      vc_q;
    logic [5:0]      losses_q;

    wire       pushes = arrives && vc == v;
    wire       pops   = leaves && from_vc == v;
    wire [3:0] stays  = stored_q - 4'(pops);

    wire [7:0] header    = header_q[first_q];
    wire       is_head   = left_q == 3'd0;
    wire [3:0] flits     = is_head ? header[2:0] + 4'd1 : 4'(left_q);
    wire [2:0] main_port = is_head ? header[7:5] : port_q;
    wire [2:0] turn_port = header[3] ? SOUTH : NORTH;

    // A bulk head takes the adaptive VC whenever it may.
    wire       adapts       = v != URGENT && !owned[4'd5 + main_port] && credits[6'd15 + 6'd3 * main_port +: 3] >= flits;
    wire [1:0] main_vc      = v == URGENT ? URGENT : is_head ? {1'b0, adapts} : vc_q;
    wire [3:0] main_at      = 4'd5 * main_vc + main_port;
    wire [2:0] main_credits = credits[6'd3 * main_at +: 3];
    wire [2:0] turn_credits = header[3] ? credits[26:24] : credits[23:21];
    wire       escapes      = is_head && main_vc == ESCAPE;

    wire can_go   = stored_q != 4'd0 && main_credits != 3'd0 && !(is_head && owned[main_at]);
    wire can_turn = stored_q != 4'd0 && v != URGENT && is_head && header[4]
                    && !(header[3] ? owned[8] : owned[7]) && turn_credits >= flits;

    // Sums are in two's complement.
    localparam logic [10:0] BIAS = (v == URGENT ? 11'd350 : v == ADAPTIVE ? BID_ADAPTIVE : 11'd130)
                                   + (IS_LOCAL ? BID_LOCAL : 11'd0);
    wire [10:0] common = BIAS + (is_head ? 11'd0 : BID_BODY) + (flits == 4'd1 ? BID_LAST : 11'd0)
                         + BID_FLITS * flits + BID_STORED * stored_q - BID_SERVED * served_q[8:4] + losses_q;
    wire [10:0] main_sum = common + BID_CREDITS * main_credits
                           + (!escapes ? 11'd0 : main_credits < flits ? BID_WORM : BID_ESCAPE);
    wire [10:0] turn_sum = common + BID_CREDITS * turn_credits + BID_TURN;

    wire [8:0] overdue    = {3'b111, losses_q};
    wire [8:0] main_score = losses_q[5] ? overdue
                          : $signed(main_sum) < 1 ? 9'd1 : main_sum > 11'd447 ? 9'd447 : main_sum[8:0];
    wire [8:0] turn_score = losses_q[5] ? overdue
                          : $signed(turn_sum) < 1 ? 9'd1 : turn_sum > 11'd447 ? 9'd447 : turn_sum[8:0];

    for (genvar o = 0; o < 5; o++) begin : bids
      assign bid[5*v+o] = can_go && main_port == o ? {main_score, 2'(v), main_vc}
                        : can_turn && turn_port == o ? {turn_score, 2'(v), ADAPTIVE} : 13'd0;
    end

    assign first[v]        = first_q;
    assign last[v]         = last_q;
    assign staying[v]      = stays;
    assign granted[v]      = granted_q;
    assign awaited[v]      = awaited_q;
    assign at_last_flit[v] = flits == 4'd1;

    always_ff @(posedge clk) begin
      if (pops) begin
        first_q  <= next_q[first_q];
        left_q   <= 3'(flits - 4'd1);
        port_q   <= to_port;
        vc_q     <= to_vc;
        losses_q <= 6'd0;
      end else if (can_go || can_turn) begin
        losses_q <= losses_q + 6'd1;
      end
      if (pushes) begin
        if (stays == 4'd0) first_q <= free_slot;
        last_q    <= free_slot;
        awaited_q <= awaited_q == 3'd0 ? len : awaited_q - 3'd1;
      end
      stored_q  <= stays + 4'(pushes);
      granted_q <= granted_q + 4'(credit && credit_vc == v) - 4'(pushes);
      if (rst) begin
        stored_q  <= 4'd0;
        granted_q <= 4'd0;
        awaited_q <= 3'd0;
        left_q    <= 3'd0;
        losses_q  <= 6'd0;
      end
    end
  end

  for (genvar o = 0; o < 5; o++) begin : outputs
    wire [12:0] bulk = bid[5+o] > bid[o] ? bid[5+o] : bid[o];
    assign best[o] = bid[10+o] > bulk ? bid[10+o] : bulk;
  end

  assign east_bid  = best[0];
  assign west_bid  = best[1];
  assign north_bid = best[2];
  assign south_bid = best[3];
  assign local_bid = best[4];

  // A VC that runs dry has just freed a slot, and gets it back at once. So no slot has to be set aside.
  wire       escape_dry = staying[0] == 4'd0 && granted[0] == 4'd0;
  wire       urgent_dry = staying[2] == 4'd0 && granted[2] == 4'd0;
  wire [3:0] spare      = 4'(SLOTS) - granted[0] - granted[1] - granted[2] - staying[0] - staying[1] - staying[2];

  wire signed [11:0] escape_claim =
    (staying[0] == 4'd0 ? ESCAPE_EMPTY : ESCAPE_BIAS) - ESCAPE_GRANTED * granted[0] - ESCAPE_STORED * staying[0]
    + ESCAPE_SPARE * spare + (awaited[0] > granted[0] ? ESCAPE_AWAITED : 12'd0);
  wire signed [11:0] adaptive_claim =
    (staying[1] == 4'd0 ? ADAPTIVE_EMPTY : ADAPTIVE_BIAS) - ADAPTIVE_GRANTED * granted[1]
    - ADAPTIVE_STORED * staying[1] - ADAPTIVE_SPARE * spare + ADAPTIVE_RIVAL * staying[0]
    + (granted[1] < recent_q ? ADAPTIVE_SHORT : 12'd0);
  wire signed [11:0] urgent_claim =
    (granted[2] < 4'd2 ? URGENT_SHORT : URGENT_BIAS) - URGENT_GRANTED * granted[2] + URGENT_HEAT * heat_q[4:2];

  wire               adaptive_wins = adaptive_claim > escape_claim;
  wire signed [11:0] bulk_claim    = adaptive_wins ? adaptive_claim : escape_claim;

  assign credit    = spare != 4'd0 && (escape_dry || urgent_dry || bulk_claim > 12'sd0 || urgent_claim > 12'sd0);
  assign credit_vc = escape_dry ? ESCAPE : urgent_dry || urgent_claim > bulk_claim ? URGENT : {1'b0, adaptive_wins};

  always_ff @(posedge clk) begin
    if (leaves) used_q[first[from_vc]] <= 1'b0;
    if (arrives) begin
      used_q[free_slot]   <= 1'b1;
      header_q[free_slot] <= {xy_port, diagonal, y < here_y, len};
      if (staying[vc] != 4'd0) next_q[last[vc]] <= free_slot;
      if (vc == URGENT) begin
        heat_q <= heat_q > 5'd28 ? 5'd31 : heat_q + 5'd3;
      end else begin
        if (heat_q != 5'd0) heat_q <= heat_q - 5'd1;
        if (awaited[vc] == 3'd0) recent_q <= len + 4'd1;
      end
    end
    served_q <= served_q - served_q[8:5] + (leaves && from_vc != URGENT ? 9'd8 : 9'd0);
    if (rst) begin
      used_q   <= '0;
      served_q <= 9'd0;
      heat_q   <= 5'd0;
      recent_q <= 4'd0;
    end
  end
endmodule
