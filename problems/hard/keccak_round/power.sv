// All three rounds are unrolled, and take a cycle each. Flops on theta's effect and latches before
// chi stop the glitches. The input is held at zero between offers.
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
  // Bit x + 5y says whether rho swaps that lane's bits. Round 0 has the lowest constant.
  localparam logic [24:0] Swaps = 25'b00100_01111_11101_01000_10010;
  localparam logic [27:0] Constants = 28'b11_11_10_01_00_10_01_01_01_11_00_10_10_01;

  function automatic logic [9:0] parities(input logic [49:0] lanes);
    parities = (lanes[9:0] ^ lanes[19:10]) ^ (lanes[29:20] ^ lanes[39:30]) ^ lanes[49:40];
  endfunction

  // What theta adds to each column.
  function automatic logic [9:0] effect(input logic [9:0] columns);
    for (int x = 0; x < 5; x++) begin
      effect[2*x+:2] = columns[2*((x+4)%5)+:2] ^ {columns[2*((x+1)%5)], columns[2*((x+1)%5)+1]};
    end
  endfunction

  function automatic logic [49:0] rho_pi_chi(input logic [49:0] lanes);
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
      rho_pi_chi[10*y+:10] = row ^ (~{row[1:0], row[9:2]} & {row[3:0], row[9:4]});
    end
  endfunction

  // The rows that are stored inverted, so that chi takes plain NANDs and NORs.
  localparam logic [49:0] Inverted = {10'h000, 10'h3ff, 10'h000, 10'h3ff, 10'h000};

  logic [5:0] constants;
  logic [2:0] at;
  logic [1:0] step_q;

  assign constants = 6'(Constants >> {first & {4{in_valid}}, 1'b0});
  assign at        = {step_q == 2'b11, step_q == 2'b01, step_q == 2'b00};
  assign out_valid = step_q == 2'b10;
  assign in_ready  = out_valid && out_ready;

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic       work_clk;
  logic [2:0] step_clk;
  assign work_clk = clk || !(rst || in_valid);
  assign step_clk = {3{work_clk}} | ~at;

  always_ff @(posedge work_clk) begin
    step_q <= rst ? 2'd0 : {step_q[0] || (step_q[1] && !out_ready), !step_q[1]};
  end

  for (genvar i = 0; i < 3; i++) begin : g_round
    logic [49:0] lanes, mixed, mapped;
    logic [9:0]  effect_q;

    if (i == 0) assign lanes = state & {50{in_valid}};
    else assign lanes = g_round[i-1].mapped;

    always_ff @(posedge step_clk[i]) effect_q <= effect(parities(lanes));

    if (i < 2) begin : g_latched
      always_latch if (!step_clk[i+1]) mixed = lanes ^ {5{effect_q}} ^ Inverted;
    end else begin : g_last
      assign mixed = lanes ^ {5{effect_q}} ^ Inverted;
    end

    assign mapped = rho_pi_chi(mixed ^ Inverted) ^ 50'(constants[2*i+:2]);
  end

  assign result = g_round[2].mapped;
endmodule
