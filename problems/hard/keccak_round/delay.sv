// A pipeline with at most two XORs between flops: theta takes three stages, and chi one. The first
// stage, which starts at the inputs, does the work of two. A clock gate stalls all ten ranks.
module keccak_round (
  input  logic        clk,
  input  logic        rst,
  input  logic        in_valid,
  output logic        in_ready,
  input  logic [49:0] state,
  input  logic [3:0]  first,
  output logic        out_valid,
  input  logic        out_ready,
  output logic [49:0] result
);
  localparam int Ranks = 10;

  // The last valid bit is kept in both senses, so that one copy drives the clock gate alone.
  logic [Ranks-1:0] valid_q;
  logic             empty_q, leaving;

  assign leaving   = rst || out_ready;
  assign out_valid = !empty_q;
  assign in_ready  = empty_q || leaving;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !valid_q[Ranks-1] || leaving;
  assign step_clk = clk & step_en_l;

  always_ff @(posedge step_clk) begin
    valid_q <= rst ? '0 : {valid_q[Ranks-2:0], in_valid};
    empty_q <= rst || !valid_q[Ranks-2];
  end

  // Bit x + 5y says whether rho swaps that lane's bits. Round 0 has the lowest constant.
  localparam logic [24:0] Swaps = 25'b00100_01111_11101_01000_10010;
  localparam logic [27:0] Constants = 28'b11_11_10_01_00_10_01_01_01_11_00_10_10_01;

  // What a row adds to each column in theta.
  function automatic logic [9:0] effect(input logic [9:0] row);
    for (int x = 0; x < 5; x++) begin
      effect[2*x+:2] = row[2*((x+4)%5)+:2] ^ {row[2*((x+1)%5)], row[2*((x+1)%5)+1]};
    end
  endfunction

  function automatic logic [49:0] rho_pi_chi(input logic [49:0] lanes, input logic [1:0] constant);
    logic [49:0] moved;
    logic [9:0]  row;
    logic [1:0]  lane;
    for (int x = 0; x < 5; x++) begin
      for (int y = 0; y < 5; y++) begin
        lane = lanes[10*y+2*x+:2];
        moved[10*((2*x+3*y)%5)+2*y+:2] = Swaps[5*y+x] ? {lane[0], lane[1]} : lane;
      end
    end
    for (int y = 0; y < 5; y++) begin
      row = moved[10*y+:10];
      rho_pi_chi[10*y+:10] = (row ^ (y == 0 ? 10'(constant) : 10'd0))
                           ^ (~{row[1:0], row[9:2]} & {row[3:0], row[9:4]});
    end
  endfunction

  logic [15:0] round;
  logic [5:0]  constants_q;

  // Stored inverted, which saves gates.
  logic [15:0] round_n_q;

  assign round = ~round_n_q;

  always_ff @(posedge step_clk) begin
    round_n_q <= ~(16'd1 << first);
    for (int b = 0; b < 6; b++) constants_q[b] <= |(round[11:0] & column(b));
  end

  // For each value of `first`, bit b of the three constants.
  function automatic logic [11:0] column(input int b);
    for (int r = 0; r < 12; r++) column[r] = Constants[2*r+b];
  endfunction

  for (genvar i = 0; i < 3; i++) begin : g_round
    logic [49:0] lanes, early, late_q, mixed_q, mapped;
    logic [9:0]  four, fifth, effect_q;
    logic [1:0]  constant;

    if (i == 0) begin : g_first
      assign lanes    = state;
      assign early    = state;
      assign four     = (lanes[9:0] ^ lanes[19:10]) ^ (lanes[29:20] ^ lanes[39:30]);
      assign fifth    = effect(lanes[49:40]);
      assign constant = constants_q[1:0];
    end else begin : g_later
      always_ff @(posedge step_clk) begin
        lanes <= g_round[i-1].mapped;
        early <= lanes;
        four  <= (lanes[9:0] ^ lanes[19:10]) ^ (lanes[29:20] ^ lanes[39:30]);
        fifth <= effect(lanes[49:40]);
      end
      delay_line #(2, 4 * i) line (.clk(step_clk), .d(constants_q[2*i+:2]), .q(constant));
    end

    always_ff @(posedge step_clk) begin
      late_q   <= early;
      effect_q <= effect(four) ^ fifth;
      mixed_q  <= late_q ^ {5{effect_q}};
    end

    assign mapped = rho_pi_chi(mixed_q, constant);
  end

  assign result = g_round[2].mapped;
endmodule

// `q` is `d` of `Cycles` clock edges ago.
module delay_line #(
  parameter int Width  = 1,
  parameter int Cycles = 1
) (
  input  logic             clk,
  input  logic [Width-1:0] d,
  output logic [Width-1:0] q
);
  logic [Width*Cycles-1:0] line_q;

  always_ff @(posedge clk) line_q <= (Width * Cycles)'({line_q, d});
  assign q = line_q[Width*(Cycles-1)+:Width];
endmodule
