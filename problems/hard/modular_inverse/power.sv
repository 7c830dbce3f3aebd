// The binary extended Euclid, stopping at a 1 or a 0. A swap only changes the direction of the
// borrows, so the differences' bits glitch little. The source holds the modulus, and all clocks
// stop between inputs.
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
  // The borrows of p - q, into each bit.
  function automatic logic [6:0] borrows(input logic [5:0] p, q);
    borrows[0] = 1'b0;
    for (int i = 0; i < 6; i++) borrows[i+1] = (q[i] && !p[i]) || (borrows[i] && (q[i] || !p[i]));
  endfunction

  function automatic logic [5:0] add(input logic [5:0] p, q, input logic carry_in);
    for (int i = 0; i < 6; i++) begin
      add[i]   = p[i] ^ q[i] ^ carry_in;
      carry_in = (p[i] & q[i]) | ((p[i] | q[i]) & carry_in);
    end
  endfunction

  logic [6:0] apart, less, more;
  logic [5:0] lift, taken, u_q, x_q, y_q;
  logic [4:0] gap, v_q, v_taken;
  logic       odd, swap, busy_q, running;

  assign out_valid = busy_q && u_q[5:1] == 5'd0;
  assign in_ready  = out_valid && out_ready;
  assign exists    = out_valid && u_q[0];
  assign inverse   = x_q & {6{exists}};
  assign running   = busy_q && !out_valid;

  // x * value = u and y * value = v, modulo the modulus. v is odd, so its lowest bit isn't stored.
  assign odd     = u_q[0];
  assign v_taken = v_q & {5{odd}};
  assign taken   = y_q & {6{odd}};
  assign less    = borrows(6'(u_q[5:1]), 6'(v_taken));
  assign more    = borrows(6'(v_taken), 6'(u_q[5:1]));
  assign swap    = less[5];
  assign gap     = u_q[5:1] ^ v_taken ^ (swap ? more[4:0] : less[4:0]);
  assign apart   = 7'(x_q ^ taken) ^ (swap ? borrows(taken, x_q) : borrows(x_q, taken));
  assign lift    = (6'(modulus[5:1]) & {6{running && apart[0]}})
                 | (modulus & {6{running && apart[6] && !apart[0]}});

  logic any_en_l, any_clk;
  always_latch if (!clk) any_en_l = rst || in_valid;
  assign any_clk = clk & any_en_l;

  logic step_en_l, swap_en_l, step_clk, swap_clk;
  always_latch if (!any_clk) step_en_l = !out_valid;
  assign step_clk = any_clk & step_en_l;
  always_latch if (!step_clk) swap_en_l = !busy_q || swap;
  assign swap_clk = step_clk & swap_en_l;

  always_ff @(posedge any_clk) busy_q <= in_valid && !in_ready;

  always_ff @(posedge step_clk) begin
    u_q <= busy_q ? 6'(gap) : value;
    x_q <= busy_q ? add(apart[6:1], lift, apart[0]) : 6'd1;
  end

  always_ff @(posedge swap_clk) begin
    v_q <= busy_q ? u_q[5:1] : modulus[5:1];
    y_q <= busy_q ? x_q : 6'd0;
  end
endmodule
