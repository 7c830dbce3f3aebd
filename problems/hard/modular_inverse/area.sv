// The binary extended Euclid, stopping at a 1 or a 0, with one addition that both reduces and
// makes even. A swap takes a cycle of its own, so nothing is negated. The source holds the
// modulus.
module modular_inverse (
  input  logic       clk,
  input  logic       rst,
  input  logic       in_valid,
  output logic       in_ready,
  input  logic [5:0] value,
  input  logic [5:0] modulus,
  output logic       out_valid,
  input  logic       out_ready,
  output logic       exists,
  output logic [5:0] inverse
);
  logic [6:0] apart;
  logic [5:0] gap, lift, u_q, x_q, y_q;
  logic [4:0] v_q;
  logic       odd, swap, steps, busy_q;

  function automatic logic [6:0] add(input logic [6:0] p, q, input logic carry_in);
    logic carry;
    carry = carry_in;
    for (int i = 0; i < 7; i++) begin
      add[i] = p[i] ^ q[i] ^ carry;
      carry  = (p[i] & q[i]) | ((p[i] ^ q[i]) & carry);
    end
  endfunction

  assign out_valid = busy_q && u_q[5:1] == 5'd0;
  assign in_ready  = out_valid && out_ready;
  assign exists    = odd;
  assign inverse   = x_q & {6{odd}};

  // x * value = u and y * value = v, modulo the modulus. v is odd, so its lowest bit isn't stored.
  assign odd   = u_q[0];
  assign gap   = 6'(add(7'(u_q[5:1]), ~7'(v_q & {5{odd}}), 1'b1));
  assign swap  = busy_q && gap[5];
  assign steps = busy_q && !gap[5];
  assign apart = add(7'(x_q), ~7'(y_q & {6{odd}}), 1'b1);
  assign lift  = (6'(modulus[5:1]) & {6{apart[0]}}) | (modulus & {6{apart[6] && !apart[0]}});

  always_ff @(posedge clk) busy_q <= in_valid && !in_ready;

  logic step_en_l, step_clk;
  always_latch if (!clk) step_en_l = !out_valid;
  assign step_clk = clk & step_en_l;

  logic swap_en_l, swap_clk;
  always_latch if (!step_clk) swap_en_l = !steps;
  assign swap_clk = step_clk & swap_en_l;

  always_ff @(posedge step_clk) begin
    u_q <= (value & {6{!busy_q}}) | ({v_q, 1'b1} & {6{swap}}) | (6'(gap[4:0]) & {6{steps}});
    x_q <= 6'(!busy_q) | (y_q & {6{swap}})
         | (6'(add(7'(apart[6:1]), 7'(lift), apart[0])) & {6{steps}});
  end

  always_ff @(posedge swap_clk) begin
    v_q <= busy_q ? u_q[5:1] : modulus[5:1];
    y_q <= busy_q ? x_q : 6'd0;
  end
endmodule
